//! The CPU's counterpart of a CUDA graph.
//!
//! A small network spends three quarters of its time in autograd, views and allocation. A replay does none of that.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use tch::Tensor;
use torch_sys::C_tensor;

use crate::{elementwise, ffi};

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
        let operations = ffi::gz_tape_begin(replay_directly);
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
            if done < *position {
                // SAFETY: the tape is live, and each position was once its length.
                ffi::check(unsafe { ffi::gz_tape_replay(self.operations, done, *position) });
            }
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
    keep(Box::new(step));
}

fn keep(step: Box<dyn Fn()>) {
    RECORDING.with_borrow_mut(|recording| {
        if let Some(steps) = recording {
            // SAFETY: this thread is recording.
            steps.push((unsafe { ffi::gz_tape_position() }, step));
        }
    });
}

/// Keeps plain loops in place of the operation that has just run, if there are any for it.
extern "C" fn replay_directly(
    name: *const c_char,
    result: *const C_tensor,
    operands: *const *const C_tensor,
    count: usize,
) -> bool {
    // SAFETY: the recorder passes a C string, and live tensors.
    let (name, result, operands) = unsafe {
        let operands: Vec<Tensor> =
            (0..count).map(|it| Tensor::clone_from_ptr((*operands.add(it)).cast_mut())).collect();
        (CStr::from_ptr(name).to_string_lossy(), Tensor::clone_from_ptr(result.cast_mut()), operands)
    };
    let loops = elementwise::loops(&name, &result, &operands);
    loops.map(|loops| loops.into_iter().for_each(keep)).is_some()
}
