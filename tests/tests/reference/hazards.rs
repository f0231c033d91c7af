//! Misuse of a safe function gives an error or the right answer, and never a wrong one.

use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ganzoo_core::nn::relu;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::torch::{Formula, Number, Window, affine, map_bytes};

use crate::relative_error;

fn normal(shape: &[i64]) -> Tensor {
    stream(shape.iter().sum::<i64>() as u64, "hazards", Device::Cpu).normal(shape)
}

#[test]
fn a_relu_leaves_shared_memory_alone() {
    let x = normal(&[20]);
    let before = x.copy();
    for shared in [x.shallow_clone(), x.view([4, 5]), x.detach()] {
        assert!(relu(shared).view([20]).equal(&before.relu()) && x.equal(&before));
    }
    let (address, own) = (before.data_ptr(), before);
    assert_eq!(relu(own).data_ptr(), address);
}

#[test]
fn an_input_that_changes_before_the_gradient_is_an_error() {
    let (mut x, weight) = (normal(&[3, 4]), normal(&[4, 2]).set_requires_grad(true));
    let y = affine(&x, &weight, None).sum(None);
    x += 1.0;
    let error = Tensor::f_run_backward(&[y], &[weight], false, false).unwrap_err();
    assert!(error.to_string().contains("changed in place"), "{error}");
}

#[test]
fn a_write_to_a_mapped_file_stays_in_memory() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), [1, 2, 3]).unwrap();
    let mut bytes = map_bytes(&File::open(file.path()).unwrap(), 1).unwrap();
    bytes += 5;
    assert_eq!((Vec::<u8>::try_from(bytes).unwrap(), fs::read(file.path()).unwrap()), (vec![7, 8], vec![1, 2, 3]));
}

#[test]
fn a_panic_in_a_parallel_kernel_unwinds() {
    #[derive(Clone, Copy)]
    struct Panics;

    impl Formula<1, 0> for Panics {
        fn next<N: Number>(self, _: [N; 1], _: [N; 0]) -> [N; 1] {
            panic!("in the kernel")
        }
    }
    let panic = catch_unwind(AssertUnwindSafe(|| Panics.update([&normal(&[4, 100])], []))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"in the kernel"));
}

#[test]
fn the_gradient_of_a_filter_can_be_differentiated() {
    let [images, filter] = [[2, 16, 8, 8], [16, 16, 3, 3]].map(|shape| normal(&shape));
    let second = |kind: Kind, convolve: &dyn Fn(&Tensor, &Tensor) -> Tensor| {
        let [images, filter] = [&images, &filter].map(|it| (it.to_kind(kind) * 0.2).set_requires_grad(true));
        let first =
            Tensor::run_backward(&[convolve(&images, &filter).sin().sum(None)], &[&filter], true, true).remove(0);
        Tensor::run_backward(&[first.square().sum(None)], &[images, filter], false, false)
    };
    let found = second(Kind::Float, &|images, filter| Window::new(1, 1).convolve(images, filter));
    let expected = second(Kind::Double, &|images, filter| images.conv2d(filter, None::<Tensor>, [1], [1], [1], 1));
    assert!(found.iter().zip(&expected).all(|(found, expected)| relative_error(found, expected) < 1e-4));
}
