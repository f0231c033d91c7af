//! The memory that a piece of code's tensors take.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::ffi;

/// The most bytes that were held at once, in two classes of size.
pub struct Peaks {
    /// By tensors whose size is a multiple of the divisor.
    pub multiples: i64,
    pub others: i64,
}

/// Does `work`, and follows the tensors that it allocates on the CPU.
pub fn measure_allocations<T>(divisor: i64, work: impl FnOnce() -> T) -> (T, Peaks) {
    extern "C" fn call(work: *mut c_void) {
        // SAFETY: this is the `once` below, which outlives the call.
        unsafe { (*work.cast::<&mut dyn FnMut()>())() }
    }
    assert!(divisor > 0);
    let (mut work, mut outcome, mut peaks) = (Some(work), None, [0; 2]);
    let mut once: &mut dyn FnMut() = &mut || outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
    // SAFETY: `call` is made for the type of `once`, no panic leaves it, and `peaks` has room for both numbers.
    unsafe { ffi::gz_measure_allocations(divisor, (&raw mut once).cast(), call, peaks.as_mut_ptr()) };
    let outcome = outcome.expect("the work was called").unwrap_or_else(|panic| resume_unwind(panic));
    (outcome, Peaks { multiples: peaks[0], others: peaks[1] })
}
