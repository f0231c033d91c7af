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

/// The first operation of a trace that hands a tensor's value to the host or to another device, which no replay can repeat.
pub fn first_read_back(trace: &[String]) -> Option<&str> {
    let reads =
        ["item", "_local_scalar_dense", "is_nonzero", "nonzero", "masked_select", "equal", "allclose", "unique"];
    trace
        .iter()
        .filter_map(|line| line.split(' ').next()?.strip_prefix("aten::"))
        .find(|name| reads.contains(name) || name.starts_with("copy_("))
}
