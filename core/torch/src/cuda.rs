//! CUDA graphs, streams and precision.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use crate::{RandomSource, ffi};

/// Lets every CUDA matrix product and convolution of the process round its inputs to TF32, or forbids it.
pub fn allow_tf32(allow: bool) {
    ffi::gz_allow_tf32(allow);
}

/// Gives the calling thread a CUDA stream of its own. A capture needs one, and runs on separate streams overlap.
pub fn use_own_stream(device: usize) {
    ffi::check(ffi::gz_use_own_stream(device as i32));
}

/// libtorch lists every graph in the default generator, without a lock of its own.
static GRAPH_LIST: Mutex<()> = Mutex::new(());

/// A recorded sequence of CUDA kernels.
pub struct Graph(*mut c_void);

impl Graph {
    /// Records the kernels that `work` queues, without running them. Each replay draws anew from `sources`.
    pub fn capture(sources: &[&RandomSource], work: impl FnOnce()) -> Self {
        let generators: Vec<_> = sources.iter().filter_map(|source| source.cuda_generator()).collect();
        let (mut graph, lock) = (ptr::null_mut(), GRAPH_LIST.lock().unwrap_or_else(PoisonError::into_inner));
        // SAFETY: the generators are live, and the graph keeps its own reference to their state.
        ffi::check(unsafe { ffi::gz_graph_begin(&mut graph, generators.as_ptr(), generators.len()) });
        let outcome = catch_unwind(AssertUnwindSafe(work));
        // SAFETY: the graph is live and capturing.
        let status = unsafe { ffi::gz_graph_end(graph) };
        drop(lock);
        let graph = Self(graph);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
        ffi::check(status);
        graph
    }

    /// Queues the recorded kernels.
    pub fn replay(&self) {
        // SAFETY: the graph is live until it is dropped.
        ffi::check(unsafe { ffi::gz_graph_replay(self.0) });
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let _lock = GRAPH_LIST.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the graph came from `gz_graph_begin`, and is freed once.
        ffi::check(unsafe { ffi::gz_graph_free(self.0) });
    }
}
