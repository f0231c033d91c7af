//! A record of the operations that a piece of code runs.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::ffi;

/// The libtorch operations that `work` calls on this thread, each with its host numbers and its tensors' shapes.
///
/// This is what a CUDA graph would freeze, so two updates that differ here cannot share a graph.
pub fn trace_operations(work: impl FnOnce()) -> Vec<String> {
    ffi::gz_trace_begin();
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let trace = ffi::take_string(ffi::gz_trace_end());
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
    trace.lines().map(str::to_owned).collect()
}
