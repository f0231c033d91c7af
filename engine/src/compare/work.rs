//! What a comparison hands to a thread, or to a process of its own.

use std::ffi::OsString;

use crate::device;
use crate::spec::Spec;
use anyhow::{Result, bail};
use ganzoo_core::tch::Device;
use ganzoo_records::Status;
use serde::{Deserialize, Serialize};

use super::data_cache::DataCache;
use super::{pilot, tasks};
use crate::failure::Failed;

#[derive(Serialize, Deserialize)]
pub enum Work {
    /// Tries the GPU of this index.
    Probe(usize),
    /// Times a spec for this many seconds.
    Pilot(Spec, f64),
    /// Trains a spec in this folder.
    Run(Spec, OsString),
}

impl Work {
    pub fn spec(&self) -> Option<&Spec> {
        match self {
            Work::Probe(_) => None,
            Work::Pilot(spec, _) | Work::Run(spec, _) => Some(spec),
        }
    }

    /// Does it here, and tells `progress` of each step. A pilot gives its steps per second.
    pub fn perform(&self, data_cache: &DataCache, device: Device, progress: &dyn Fn(u64)) -> Result<Option<f64>> {
        match self {
            Work::Probe(index) => device::probe(*index).map(|()| None),
            Work::Pilot(spec, seconds) => pilot::steps_per_second(spec, data_cache, device, *seconds).map(Some),
            Work::Run(spec, folder) => {
                let summary = tasks::train(folder.as_ref(), spec, data_cache, device, &|step, _| progress(step))?;
                if summary.status == Status::Failed {
                    bail!(Failed(summary.message.unwrap_or_default()));
                }
                Ok(None)
            }
        }
    }
}
