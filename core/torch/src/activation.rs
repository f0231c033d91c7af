//! A rectifier with any slope and a cheap second derivative.

use tch::Tensor;

use crate::ffi;
use crate::with_derivative;

/// `max(x, slope * x)`, which is written over `x` if no other tensor shares its memory.
///
/// libtorch's own version gives the slope a derivative of zeros, which a gradient penalty then carries through a whole
/// needless backward pass.
pub fn leaky_relu(x: Tensor, slope: f64) -> Tensor {
    let mut result = Tensor::new();
    // SAFETY: both tensors are live.
    ffi::check(unsafe { ffi::gz_leaky_relu(x.as_ptr(), slope, result.as_mut_ptr()) });
    let signs = result.shallow_clone();
    with_derivative([&x], || result, move |_, gradient, _| [Some(signs.leaky_relu_backward(gradient, slope, true))])
}
