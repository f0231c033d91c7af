//! Derivatives written in Rust.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use tch::Tensor;
use torch_sys::C_tensor;

use crate::ffi;

/// Computes `forward` outside autograd, and records `backward` as its derivative.
///
/// `backward` gets the inputs, the output's gradient and which inputs' gradients are wanted. If it is itself made of
/// differentiable operations, the result has higher derivatives too.
pub fn with_derivative<const N: usize, B>(inputs: [&Tensor; N], forward: impl FnOnce() -> Tensor, backward: B) -> Tensor
where
    B: Fn(&[Tensor; N], &Tensor, [bool; N]) -> [Option<Tensor>; N] + Send + 'static,
{
    if !ffi::gz_grad_enabled() || !inputs.iter().any(|input| input.requires_grad()) {
        return forward();
    }
    let output = {
        let _guard = tch::no_grad_guard();
        // A view made here would inherit its base's history, so cut the tie.
        forward().detach()
    };
    let closure = Box::into_raw(Box::new((inputs.map(Tensor::shallow_clone), backward))).cast();
    let pointers = inputs.map(Tensor::as_ptr);
    // SAFETY: the node owns the closure from here on, and calls `call` and `release` with these same types.
    ffi::check(unsafe {
        ffi::gz_set_derivative(output.as_ptr(), pointers.as_ptr(), N, closure, call::<N, B>, release::<N, B>)
    });
    output
}

extern "C" fn call<const N: usize, B>(
    closure: *mut c_void,
    gradient: *const C_tensor,
    wanted: *const bool,
    slots: *const *mut C_tensor,
) -> *const c_char
where
    B: Fn(&[Tensor; N], &Tensor, [bool; N]) -> [Option<Tensor>; N],
{
    // SAFETY: the node passes its own closure, a live gradient, and a flag and a slot for each of its N inputs.
    let outcome = catch_unwind(AssertUnwindSafe(|| unsafe {
        let (inputs, backward) = &*closure.cast::<([Tensor; N], B)>();
        let results = backward(inputs, &Tensor::clone_from_ptr(gradient.cast_mut()), *wanted.cast::<[bool; N]>());
        for (slot, result) in slice::from_raw_parts(slots, N).iter().zip(results) {
            if let Some(result) = result {
                ffi::gz_assign(*slot, result.as_ptr());
            }
        }
    }));
    outcome.map_or(c"a custom derivative failed".as_ptr(), |()| ptr::null())
}

extern "C" fn release<const N: usize, B>(closure: *mut c_void) {
    // SAFETY: the node's destructor hands back the box made in `with_derivative`, once.
    drop(unsafe { Box::from_raw(closure.cast::<([Tensor; N], B)>()) });
}
