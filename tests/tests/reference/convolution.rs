//! The hand-written derivatives, against libtorch's own in f64.

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::torch::{Window, leaky_relu};

use crate::relative_error;

type Function<'a> = &'a dyn Fn(&Tensor, &Tensor) -> Tensor;

/// The output, the first derivatives of a curved function of it, and those of a penalty on the first input's.
fn derivatives(function: Function, inputs: [&Tensor; 2], kind: Kind) -> Vec<Tensor> {
    let inputs = inputs.map(|input| input.to_kind(kind).detach().set_requires_grad(true));
    let output = function(&inputs[0], &inputs[1]);
    let first = Tensor::run_backward(&[output.sin().sum(None)], &inputs, true, true);
    let second = Tensor::run_backward(&[first[0].square().sum(None)], &inputs, false, false);
    second.into_iter().chain(first).chain([output]).collect()
}

fn assert_same(own: Function, libtorch: Function, inputs: [&Tensor; 2], what: &str) {
    let expected = derivatives(libtorch, inputs, Kind::Double);
    for (index, found) in derivatives(own, inputs, Kind::Float).iter().enumerate() {
        let error = relative_error(found, &expected[index]);
        assert!(error < 1e-5, "result {index} of {what} is off by {error:.1e}");
    }
}

#[test]
fn convolutions_have_libtorchs_first_and_second_derivatives() {
    let random = stream(0, "convolution", Device::Cpu);
    for [kernel, stride, padding] in [[4, 2, 1], [3, 1, 1], [3, 2, 1], [3, 1, 0], [1, 1, 0]] {
        for (channels, size) in [(1, [8, 8]), (3, [7, 10]), (9, [9, 6]), (2, [3, 3])] {
            let (window, what) = (Window { stride, padding }, format!("k{kernel}s{stride}p{padding} on {size:?}"));
            let images = random.normal(&[2, size[0], size[1], channels]).permute([0, 3, 1, 2]);
            let filter = random.normal(&[5, kernel, kernel, channels]).permute([0, 3, 1, 2]) * 0.1;
            let convolve = |x: &Tensor, w: &Tensor| x.conv2d(w, None::<Tensor>, stride, padding, 1, 1);
            assert_same(&|x, w| window.convolve(x, w), &convolve, [&images, &filter], &what);

            let maps = random.normal(&convolve(&images, &filter).size());
            let spare = size.map(|side| (side + 2 * padding - kernel) % stride);
            let transpose =
                |y: &Tensor, w: &Tensor| y.conv_transpose2d(w, None::<Tensor>, stride, padding, spare, 1, 1);
            assert_same(&|y, w| window.transpose(y, w, size), &transpose, [&maps, &filter], &what);
        }
    }
}

#[test]
fn the_rectifier_has_libtorchs_first_and_second_derivatives() {
    let random = stream(0, "rectifier", Device::Cpu);
    let inputs = [random.normal(&[50]), random.normal(&[50])];
    for slope in [0.0, 0.2] {
        let plain = |x: &Tensor, w: &Tensor| (x * w).maximum(&(x * w * slope));
        assert_same(&|x, w| leaky_relu(x * w, slope), &plain, inputs.each_ref(), &format!("slope {slope}"));
    }
}
