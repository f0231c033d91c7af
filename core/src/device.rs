//! Choosing where a run computes.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use tch::{Cuda, Device};

/// What `device:` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// The first GPU if there is one, else the CPU.
    Auto,
    /// The CPU.
    Cpu,
    /// This GPU, or an error.
    Cuda(usize),
}

impl std::str::FromStr for Request {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Request::Auto),
            "cpu" => Ok(Request::Cpu),
            "cuda" => Ok(Request::Cuda(0)),
            other => (other.strip_prefix("cuda:").and_then(|index| index.parse().ok()).map(Request::Cuda))
                .ok_or_else(|| anyhow!("expected auto, cpu, cuda or cuda:N, found `{name}`")),
        }
    }
}

/// The device that `name` asks for. A GPU that cannot be had is an error, never the CPU.
pub fn choose(name: &str) -> Result<Device> {
    match name.parse()? {
        Request::Auto => Ok(Device::cuda_if_available()),
        Request::Cpu => Ok(Device::Cpu),
        Request::Cuda(index) => {
            if let Some(reason) = why_no_gpu() {
                bail!("`device: {name}` needs a GPU, but {reason}");
            }
            let count = Cuda::device_count();
            ensure!((index as i64) < count, "`device: {name}` is missing: the GPUs here are 0 to {}", count - 1);
            Ok(Device::Cuda(index))
        }
    }
}

/// Whether the library, the driver or the device is missing, if no GPU can be used.
pub fn why_no_gpu() -> Option<&'static str> {
    if Cuda::is_available() {
        None
    } else if !tch::utils::has_cuda() && !tch::utils::has_cudart() {
        Some("the CUDA library is missing: this libtorch was built for the CPU only")
    } else if !Path::new("/proc/driver/nvidia/version").exists() {
        Some("the NVIDIA driver is missing")
    } else {
        Some("no device is usable: check CUDA_VISIBLE_DEVICES, and that `nvidia-smi` shows a driver for CUDA 13")
    }
}

/// A device's name, as a spec writes it.
pub fn name(device: Device) -> String {
    match device {
        Device::Cuda(index) => format!("cuda:{index}"),
        _ => "cpu".into(),
    }
}

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The threads that a large model takes by default: `OMP_NUM_THREADS`, or one for each core.
pub fn threads() -> usize {
    let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|list| list.split(',').next()?.trim().parse().ok());
    asked.filter(|count| *count > 0).unwrap_or_else(cores)
}

/// Sets how many threads the calling thread's operations use.
pub fn use_threads(count: usize) {
    // A thread's first call copies the process-wide setting, which another run may be about to change.
    tch::get_num_threads();
    tch::set_num_threads(count as i32);
}
