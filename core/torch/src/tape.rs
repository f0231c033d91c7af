//! The CPU's counterpart of a CUDA graph.
//!
//! A small network spends three quarters of its time in autograd, views and allocation. A replay does none of that.

use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::ffi;

/// Rust code, and how many of libtorch's operations come before it.
type HostStep = (usize, Box<dyn Fn()>);

thread_local! {
    static RECORDING: RefCell<Option<Vec<HostStep>>> = const { RefCell::new(None) };
}

/// A recorded sequence of operations on CPU tensors, which it keeps alive.
pub struct Tape {
    operations: *mut c_void,
    host_steps: Vec<HostStep>,
}

impl Tape {
    /// Runs `work`, and records it.
    pub fn record(work: impl FnOnce()) -> Self {
        RECORDING.set(Some(Vec::new()));
        let operations = ffi::gz_tape_begin();
        let outcome = catch_unwind(AssertUnwindSafe(work));
        replayable(|| {});
        ffi::gz_tape_end();
        let tape = Self { operations, host_steps: RECORDING.take().unwrap_or_default() };
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
        tape
    }

    /// Runs the operations again, on the same tensors.
    pub fn replay(&self) {
        let mut done = 0;
        for (position, step) in &self.host_steps {
            // SAFETY: the tape is live, and each position was once its length.
            ffi::check(unsafe { ffi::gz_tape_replay(self.operations, done, *position) });
            step();
            done = *position;
        }
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        // SAFETY: the tape came from `gz_tape_begin`, and is freed once.
        unsafe { ffi::gz_tape_free(self.operations) }
    }
}

/// Runs Rust code that writes to a tensor's memory, and has a tape that is recording run it on each replay.
pub(crate) fn replayable(step: impl Fn() + 'static) {
    step();
    RECORDING.with_borrow_mut(|recording| {
        if let Some(steps) = recording {
            // SAFETY: this thread is recording.
            steps.push((unsafe { ffi::gz_tape_position() }, Box::new(step)));
        }
    });
}
