//! A fully connected layer's arithmetic, with derivatives that are again such layers.

use tch::{Device, Kind, Tensor};

use crate::ffi;
use crate::product::{Product, Start};
use crate::tape::replayable;
use crate::with_derivative;

/// `x W + b`, for `[N, inputs]`, `[inputs, outputs]` and `[1, outputs]`, or for a stack of each.
pub fn affine(x: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Tensor {
    let (left, right) = (x.size(), weight.size());
    let fits = matches!((&left[..], &right[..]), ([_, k], [j, _]) | ([_, _, k], [_, j, _]) if k == j)
        && left[..left.len() - 2] == right[..right.len() - 2];
    let mut all = [x, weight].into_iter().chain(bias);
    if !fits || !all.all(|it| it.device() == Device::Cpu && it.kind() == Kind::Float) || ffi::gz_is_tracing() {
        return match bias {
            None => x.matmul(weight),
            Some(bias) if weight.dim() == 2 => bias.addmm(x, weight),
            Some(bias) => bias.baddbmm(x, weight, 1, 1),
        };
    }
    let forward = || {
        let output =
            Tensor::empty([&left[..left.len() - 1], &right[right.len() - 1..]].concat(), (Kind::Float, Device::Cpu));
        let bias = bias.map(|bias| bias.expand_as(&output));
        let product = Product::new(&output, x, weight, bias.as_ref().map_or(Start::Zeros, Start::Rows));
        replayable(move || product.run());
        output
    };
    // The weight stands in for a missing bias, and gets no gradient as that.
    let biased = bias.is_some();
    with_derivative([x, weight, bias.unwrap_or(weight)], forward, move |[x, weight, _], gradient, wanted| {
        [
            wanted[0].then(|| affine(gradient, &weight.transpose(-1, -2), None)),
            wanted[1].then(|| affine(&x.transpose(-1, -2), gradient, None)),
            (wanted[2] && biased).then(|| gradient.sum_dim_intlist(-2, true, None)),
        ]
    })
}
