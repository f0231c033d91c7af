//! What tch lacks, and kernels that beat libtorch's on a CPU. This is the only crate with C++ or `unsafe`.

mod activation;
mod affine;
mod allocations;
mod convolution;
mod cuda;
mod derivative;
mod ffi;
mod formula;
mod gaussian;
mod kernel;
mod memory;
mod product;
mod random;
mod spinning;
mod tape;
mod trace;

pub use activation::leaky_relu;
pub use affine::affine;
pub use allocations::{Peaks, measure_allocations};
pub use convolution::Window;
pub use cuda::{Graph, allow_tf32, use_own_stream};
pub use derivative::with_derivative;
pub use formula::{Formula, Number};
pub use memory::{keep_freed_memory, map_bytes, with_floats};
pub use random::RandomSource;
pub use spinning::yield_when_busy;
pub use tape::Tape;
pub use trace::{first_read_back, trace_operations};
