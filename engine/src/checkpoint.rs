//! A run's whole state in one safetensors file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ganzoo_core::data::DataInfo;
use ganzoo_core::tensor_file::{Damaged, load_tensors, save_tensors};
use ganzoo_records::Summary;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tch::Tensor;

use crate::spec::{Spec, migrate};

const FORMAT: u64 = Summary::FORMAT;

/// All of a checkpoint but its tensors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// Generator steps finished.
    pub step: u64,
    /// Time spent training.
    pub seconds: f64,
    /// The run.
    pub spec: Spec,
    /// Its data.
    pub data: DataInfo,
}

/// A run at one step.
pub struct Checkpoint {
    /// Which run, and where it stands.
    pub header: Header,
    /// Every tensor of its [state](ganzoo_core::state::State).
    pub tensors: BTreeMap<String, Tensor>,
}

impl Checkpoint {
    /// Writes the file atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        let run = serde_json::to_string(&self.header)?;
        save_tensors(path, &self.tensors, [("format".into(), FORMAT.to_string()), ("run".into(), run)].into())
    }

    /// Reads a file, or says how it is damaged.
    pub fn load(path: &Path) -> Result<Self> {
        let (tensors, metadata) = load_tensors(path)?;
        let field = |name: &str| metadata.get(name).with_context(|| Damaged(path.into()));
        field("checksum")?;
        let format = field("format")?;
        if *format != FORMAT.to_string() {
            bail!("{} has format {format}, and this release reads format {FORMAT}; upgrade ganzoo", path.display());
        }
        let mut header: Value = serde_json::from_str(field("run")?)?;
        migrate(&mut header["spec"]);
        let header = serde_json::from_value(header).with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Self { header, tensors })
    }
}
