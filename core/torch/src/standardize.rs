//! The core of a layer norm, with a second derivative of a dozen kernels where libtorch's has fifty.

use tch::Tensor;

use crate::ffi;
use crate::with_derivative;

/// `y = (x − mean) r` for each row of `[N, M]`, where `r = 1/√(variance + epsilon)`. It has no third derivative.
pub fn standardize(x: &Tensor, epsilon: f64) -> Tensor {
    let (y, mean, r) = x.detach().native_layer_norm(&x.size()[1..], None::<Tensor>, None, epsilon);
    let saved = [y.detach(), mean, r];
    with_derivative([x], || y, move |[x], g, _| [Some(derivative(g, x, saved.each_ref().map(Tensor::shallow_clone)))])
}

/// `B(g) = r (g − mean(g) − y mean(g y))`, which is its own transpose as a map of `g`.
fn derivative(g: &Tensor, x: &Tensor, [y, mean, r]: [Tensor; 3]) -> Tensor {
    let of_g = apply(g, x, &mean, &r);
    let saved = of_g.detach();
    with_derivative(
        [g, x],
        || of_g,
        move |[g, x], h, wanted| {
            let (of_g, of_h) = (&saved, apply(h, x, &mean, &r));
            let mean_product = |a: &Tensor, b: &Tensor| (a * b).mean_dim(1, true, None);
            let of_x = wanted[1].then(|| {
                let sum = (&y * mean_product(h, of_g)).addcmul(&of_h, &mean_product(g, &y));
                sum.addcmul(of_g, &mean_product(h, &y)) * -&r
            });
            [Some(of_h), of_x]
        },
    )
}

fn apply(g: &Tensor, x: &Tensor, mean: &Tensor, r: &Tensor) -> Tensor {
    let (_guard, mut result) = (tch::no_grad_guard(), Tensor::new());
    // SAFETY: all five tensors are live.
    ffi::check(unsafe {
        ffi::gz_standardize_backward(g.as_ptr(), x.as_ptr(), mean.as_ptr(), r.as_ptr(), result.as_mut_ptr())
    });
    result
}
