//! What tch lacks, and kernels that beat libtorch's on a CPU. This is the only crate with C++ or `unsafe`.

mod activation;
mod affine;
mod allocations;
mod convolution;
mod cuda;
mod derivative;
mod elementwise;
mod ffi;
mod formula;
mod gaussian;
mod kernel;
mod memory;
mod product;
mod random;
mod spinning;
mod standardize;
mod tape;
mod trace;
mod transfer;

pub use activation::leaky_relu;
pub use affine::affine;
pub use allocations::{Peaks, measure_allocations};
pub use convolution::{FrozenFilter, Window};
pub use cuda::{Graph, Tf32, compile_a_kernel, device_memory, forbid_tf32, use_device, use_own_stream};
pub use derivative::with_derivative;
pub use formula::{Formula, Number};
use memory::with_floats;
pub use memory::{digest_of_fields, keep_freed_memory, map_bytes};
pub use random::RandomSource;
pub use spinning::yield_when_busy;
pub use standardize::standardize;
pub use tape::Tape;
pub use trace::{first_read_back, trace_operations};
pub use transfer::Transfer;
