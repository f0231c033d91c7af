//! Which devices a comparison's runs go to.

use std::collections::HashMap;

use crate::device::Request;
use crate::spec::Spec;
use anyhow::Result;

use super::data_cache::DataCache;
use super::work::Work;
use super::worker;

/// One run of a small GAN leaves much of a GPU idle.
const JOBS_PER_GPU: usize = 2;

/// The GPUs that each `device` of the specs stands for. With none, it is the CPU.
#[derive(Default)]
pub struct Placement(HashMap<String, Vec<usize>>);

impl Placement {
    /// Finds the GPUs that work. A missing device is an error.
    pub fn find(specs: &[&Spec], data_cache: &DataCache) -> Result<Self> {
        let mut placement = Self::default();
        for spec in specs {
            // If `auto` takes a GPU for one run it does for all, so that they share their random numbers and their clock.
            let request = Request::of(spec, &data_cache.get(&spec.data)?.1)?;
            if request != Request::Cpu && !placement.0.contains_key(&spec.device) {
                // This process leaves the GPUs alone, since it would hold memory on each.
                let probe = |gpu| worker::delegate(&Work::Probe(gpu), gpu, &|_| {}).map(drop);
                placement.0.insert(spec.device.clone(), request.gpus(usize::MAX, probe)?);
            }
        }
        Ok(placement)
    }

    pub fn gpus(&self, spec: &Spec) -> &[usize] {
        self.0.get(&spec.device).map_or(&[], Vec::as_slice)
    }

    /// As many runs at once as fill the cores, or the GPUs if the runs use them.
    pub fn default_jobs(&self, specs: &[&Spec]) -> usize {
        let most = specs.iter().map(|spec| match self.gpus(spec).len() {
            0 => ganzoo_core::threads::cores() / spec.speed.threads.unwrap_or(1),
            gpus => JOBS_PER_GPU * gpus,
        });
        most.fold(ganzoo_core::threads::cores(), usize::min).max(1)
    }
}
