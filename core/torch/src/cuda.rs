//! CUDA graphs, streams and precision.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;

use crate::RandomSource;
use crate::ffi;

/// Forbids TF32, which libtorch allows cuDNN unless told otherwise.
pub fn forbid_tf32() {
    ffi::gz_allow_tf32(false);
}

/// While it lives, CUDA's products and convolutions may round their inputs to TF32.
///
/// The switch is the process's. libtorch's own guard is a thread's, and is only for cuBLAS.
pub struct Tf32(());

impl Tf32 {
    /// Turns it on.
    pub fn allow() -> Self {
        ffi::gz_allow_tf32(true);
        Self(())
    }
}

impl Drop for Tf32 {
    fn drop(&mut self) {
        forbid_tf32();
    }
}

/// Makes this GPU the calling thread's own, so that pinning memory wakes no other.
pub fn use_device(device: usize) {
    ffi::check(ffi::gz_use_device(device as i32));
}

/// Gives the calling thread a CUDA stream of its own, which a capture needs.
pub fn use_own_stream(device: usize) {
    ffi::check(ffi::gz_use_own_stream(device as i32));
}

/// All the bytes that a GPU in use has, taken or not.
pub fn device_memory(device: usize) -> u64 {
    let mut bytes = 0;
    ffi::check(ffi::gz_device_memory(device as i32, &mut bytes));
    bytes as u64
}

/// Compiles a kernel through NVRTC, as libtorch does for some rarer operations. It needs no GPU.
pub fn compile_a_kernel() {
    ffi::check(ffi::gz_compile_a_kernel());
}

/// A recorded sequence of CUDA kernels.
pub struct Graph(*mut c_void);

impl Graph {
    /// Records the kernels that `work` queues, without running them. Each replay draws anew from `sources`.
    ///
    /// It shares its memory with `earlier`, so the results of either last only until the other is replayed.
    pub fn capture(sources: &[&RandomSource], earlier: Option<&Graph>, work: impl FnOnce()) -> Self {
        let generators: Vec<_> = sources.iter().filter_map(|source| source.cuda_generator()).collect();
        let (mut graph, earlier) = (ptr::null_mut(), earlier.map_or(ptr::null_mut(), |graph| graph.0));
        // SAFETY: the generators and `earlier` are live, and the graph keeps its own reference to their state.
        ffi::check(unsafe { ffi::gz_graph_begin(&mut graph, generators.as_ptr(), generators.len(), earlier) });
        let outcome = catch_unwind(AssertUnwindSafe(work));
        // SAFETY: the graph is live and capturing.
        let status = unsafe { ffi::gz_graph_end(graph) };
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
        // SAFETY: the graph came from `gz_graph_begin`, and is freed once.
        ffi::check(unsafe { ffi::gz_graph_free(self.0) });
    }
}
