//! The hand-written derivatives, against libtorch's own in f64.

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::threads::use_threads;
use ganzoo_core::torch::{FrozenFilter, Window, affine, leaky_relu};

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
    // Each is the images, their channels, the outputs and the size. The wide ones take Winograd's path, in several parts.
    let thin = [(2, 1, 5, [8, 8]), (2, 3, 5, [7, 10]), (2, 9, 5, [9, 6]), (2, 2, 5, [3, 3])];
    let wide = [(11, 64, 96, [16, 16]), (6, 87, 101, [31, 24])];
    for [kernel, stride, padding] in [[4, 2, 1], [3, 1, 1], [3, 2, 1], [3, 1, 0], [1, 1, 0]] {
        for (count, channels, outputs, size) in thin.into_iter().chain(wide) {
            let (window, what) = (Window::new(stride, padding), format!("k{kernel}s{stride}p{padding} on {size:?}"));
            let images = random.normal(&[count, size[0], size[1], channels]).permute([0, 3, 1, 2]);
            let filter = random.normal(&[outputs, kernel, kernel, channels]).permute([0, 3, 1, 2]) * 0.1
                / (channels as f64).sqrt();
            let convolve = |x: &Tensor, w: &Tensor| x.conv2d(w, None::<Tensor>, stride, padding, 1, 1);
            assert_same(&|x, w| window.convolve(x, w), &convolve, [&images, &filter], &what);
            let (frozen, gains) = (FrozenFilter::new(window, filter.copy()), random.normal(&[channels, 1, 1]));
            let fixed = |x: &Tensor, gains: &Tensor| convolve(&(x * gains), &filter.to_kind(x.kind()));
            assert_same(&|x, gains| frozen.convolve(&(x * gains)), &fixed, [&images, &gains], &what);

            let maps = random.normal(&convolve(&images, &filter).size());
            let spare = size.map(|side| (side + 2 * padding - kernel) % stride);
            let transpose =
                |y: &Tensor, w: &Tensor| y.conv_transpose2d(w, None::<Tensor>, stride, padding, spare, 1, 1);
            assert_same(&|y, w| window.transpose(y, w, size), &transpose, [&maps, &filter], &what);
        }
    }
}

#[test]
fn grouped_convolutions_have_them_too() {
    let random = stream(0, "groups", Device::Cpu);
    for (groups, each, stride) in [(4, 16, 1), (2, 40, 2), (3, 2, 1), (5, 1, 2)] {
        let images = random.normal(&[9, 16, 19, groups * each]).permute([0, 3, 1, 2]);
        let filter = random.normal(&[groups * each, 3, 3, each]).permute([0, 3, 1, 2]) * 0.1 / (each as f64).sqrt();
        let window = Window::new(stride, 1).grouped(groups);
        let convolve = |x: &Tensor, w: &Tensor| x.conv2d(w, None::<Tensor>, stride, 1, 1, groups);
        assert_same(&|x, w| window.convolve(x, w), &convolve, [&images, &filter], &format!("{groups} of {each}"));
    }
}

#[test]
fn fully_connected_layers_have_libtorchs_first_and_second_derivatives() {
    let random = stream(0, "affine", Device::Cpu);
    use_threads(3);
    for stack in [&[][..], &[1], &[4]] {
        for [rows, inputs, outputs] in [[1, 1, 1], [7, 3, 1], [1, 5, 9], [130, 70, 50], [31, 90, 200]] {
            let draw = |shape: [i64; 2]| random.normal(&[stack, &shape].concat()) * 0.3;
            let (x, weight, bias) =
                (draw([rows, inputs]), draw([inputs, outputs]) / (inputs as f64).sqrt(), draw([1, outputs]));
            let what = format!("{stack:?} of {rows} × {inputs} × {outputs}");
            assert_same(&|x, w| affine(x, w, None), &|x, w| x.matmul(w), [&x, &weight], &what);
            let fixed = |like: &Tensor| weight.to_kind(like.kind());
            assert_same(&|x, b| affine(x, &fixed(x), Some(b)), &|x, b| x.matmul(&fixed(x)) + b, [&x, &bias], &what);
            // Chains share an input, and a sum's gradient is one number, by strides of 0.
            let spread = |x: &Tensor| x.sum(None).expand_as(x) * 1.0 / x.numel() as f64;
            let repeated = |x: &Tensor| x.mean(None).expand_as(x);
            assert_same(&|x, w| affine(&repeated(x), w, None), &|x, w| spread(x).matmul(w), [&x, &weight], &what);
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

#[test]
fn standardizing_has_the_derivatives_of_its_definition() {
    let random = ganzoo_core::random::stream(0, "standardize", Device::Cpu);
    let [x, weights] = [(); 2].map(|()| random.normal(&[3, 7]).to_kind(Kind::Double).set_requires_grad(true));
    let derivatives = |y: Tensor| {
        let slope = Tensor::run_backward(&[(y.sin() * &weights).sum(None)], &[&x], true, true).remove(0);
        let curvature = Tensor::run_backward(&[slope.exp().sum(None)], &[&x, &weights], true, false);
        Tensor::stack(&[&y, &slope, &curvature[0], &curvature[1]], 0)
    };
    let defined = (&x - x.mean_dim(1, true, None)) / (x.var_dim(1, false, true) + 0.1).sqrt();
    assert!(derivatives(ganzoo_core::torch::standardize(&x, 0.1)).allclose(&derivatives(defined), 1e-10, 1e-10, false));
}
