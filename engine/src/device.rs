//! Choosing where a run computes.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use tch::{Cuda, Device, Kind, Tensor};

use crate::spec::Spec;
use crate::train::is_small;
use ganzoo_core::data::DataInfo;

/// What `device:` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// A GPU if one works, else the CPU.
    Auto,
    /// The CPU.
    Cpu,
    /// This GPU or, with no index, any. It is an error if that does not work.
    Cuda(Option<usize>),
}

impl std::str::FromStr for Request {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Request::Auto),
            "cpu" => Ok(Request::Cpu),
            "cuda" => Ok(Request::Cuda(None)),
            other => (other.strip_prefix("cuda:").and_then(|index| index.parse().ok()))
                .map(|index| Request::Cuda(Some(index)))
                .ok_or_else(|| anyhow!("expected auto, cpu, cuda or cuda:N, found `{name}`")),
        }
    }
}

impl Request {
    /// What a run asks for. Without graphs, a GPU would spend a small model's step on launching kernels, so there `auto`
    /// is the CPU.
    pub fn of(spec: &Spec, data: &DataInfo) -> Result<Self> {
        Ok(match spec.device.parse()? {
            Request::Auto if spec.speed.graphs != Some(true) && is_small(spec, data)? => Request::Cpu,
            request => request,
        })
    }

    /// The first device that meets it. A GPU that was asked for and cannot be had is an error, never the CPU.
    pub fn choose(self) -> Result<Device> {
        let Some(&index) = self.gpus(1, probe)?.first() else { return Ok(Device::Cpu) };
        ganzoo_torch::use_device(index);
        Ok(Device::Cuda(index))
    }

    /// At most `most` GPUs that meet it and pass `probe`. With none, it is met by the CPU.
    pub fn gpus(self, most: usize, probe: impl Fn(usize) -> Result<()>) -> Result<Vec<usize>> {
        let count = || Cuda::device_count() as usize;
        let candidates = match self {
            Request::Cpu => 0..0,
            Request::Auto => 0..count(),
            Request::Cuda(index) => {
                let name = index.map_or("cuda".into(), |index| name(Device::Cuda(index)));
                if let Some(reason) = why_no_gpu() {
                    bail!("`device: {name}` needs a GPU, but {reason}");
                }
                ensure!(index < Some(count()), "`device: {name}` is missing: the GPUs here are 0 to {}", count() - 1);
                index.map_or(0..count(), |index| index..index + 1)
            }
        };
        let mut faults = Vec::new();
        let works = |&index: &usize| probe(index).map_err(|error| faults.push(format!("{error:#}"))).is_ok();
        let gpus: Vec<usize> = candidates.filter(works).take(most).collect();
        ensure!(!gpus.is_empty() || !matches!(self, Request::Cuda(_)), "{}", faults.join("\n"));
        faults.iter().for_each(|fault| ganzoo_core::note!("note: {fault}, so it is not used"));
        Ok(gpus)
    }
}

/// The device that `name` asks for.
pub fn choose(name: &str) -> Result<Device> {
    name.parse::<Request>()?.choose()
}

/// Runs one kernel on a GPU. The driver lists one that is too old for this libtorch, or full, like any other.
pub fn probe(index: usize) -> Result<()> {
    let ones = Tensor::f_ones([1], (Kind::Float, Device::Cuda(index)));
    ones.and_then(|ones| ones.f_double_value(&[0])).map(drop).map_err(|error| {
        let text = error.to_string();
        let reason = text.lines().next().unwrap_or_default().trim_start_matches("Internal torch error: ");
        anyhow!("cuda:{index} cannot run a kernel ({reason})")
    })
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
