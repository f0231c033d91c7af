//! A run's whole state in one safetensors file.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use safetensors::{Dtype, SafeTensors, View};
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use crate::data::{DataInfo, bytes_of};
use crate::files;
use crate::spec::Spec;

/// The version of run folders and checkpoints that this release writes.
pub const FORMAT: u32 = 1;

const TYPES: [(Kind, Dtype); 4] =
    [(Kind::Float, Dtype::F32), (Kind::Double, Dtype::F64), (Kind::Int64, Dtype::I64), (Kind::Uint8, Dtype::U8)];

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
    /// Every tensor of its [state](crate::state::State).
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
        let header = serde_json::from_str(field("run")?).with_context(|| format!("cannot use {}", path.display()))?;
        Ok(Self { header, tensors })
    }
}

/// A file whose bytes are not those that were written.
#[derive(Debug)]
pub struct Damaged(pub PathBuf);

impl std::fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} is damaged", self.0.display())
    }
}

/// Named tensors, and the text stored beside them.
pub type Contents = (BTreeMap<String, Tensor>, HashMap<String, String>);

/// Writes a safetensors file atomically, adding a `checksum` to its metadata.
pub fn save_tensors(
    path: &Path,
    tensors: &BTreeMap<String, Tensor>,
    mut metadata: HashMap<String, String>,
) -> Result<()> {
    let stored: Vec<(&str, Stored)> =
        tensors.iter().map(|(name, tensor)| Ok((name.as_str(), Stored::new(tensor)?))).collect::<Result<_>>()?;
    let sum = checksum(stored.iter().map(|(name, tensor)| (*name, &tensor.bytes[..])), &metadata);
    metadata.insert("checksum".into(), sum);
    files::save(path, safetensors::serialize(stored, Some(metadata))?)
}

/// Reads a safetensors file onto the CPU, and tests its checksum if it has one.
pub fn load_tensors(path: &Path) -> Result<Contents> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&bytes).with_context(|| Damaged(path.into()))
}

fn parse(bytes: &[u8]) -> Result<Contents> {
    let metadata = SafeTensors::read_metadata(bytes)?.1.metadata().clone().unwrap_or_default();
    let views: BTreeMap<_, _> = SafeTensors::deserialize(bytes)?.tensors().into_iter().collect();
    if let Some(expected) = metadata.get("checksum") {
        let found = checksum(views.iter().map(|(name, view)| (name.as_str(), view.data())), &metadata);
        ensure!(found == *expected, "its contents do not match its checksum");
    }
    let tensors = views.into_iter().map(|(name, view)| {
        let (kind, _) =
            TYPES.iter().find(|(_, dtype)| *dtype == view.dtype()).context("a tensor has an unknown type")?;
        let shape: Vec<i64> = view.shape().iter().map(|&size| size as i64).collect();
        Ok((name, Tensor::f_from_data_size(view.data(), &shape, *kind)?))
    });
    Ok((tensors.collect::<Result<_>>()?, metadata))
}

fn checksum<'a>(tensors: impl Iterator<Item = (&'a str, &'a [u8])>, metadata: &HashMap<String, String>) -> String {
    let mut hasher = blake3::Hasher::new();
    for (name, bytes) in tensors {
        hasher.update(name.as_bytes()).update(bytes);
    }
    for (key, text) in BTreeMap::from_iter(metadata.iter().filter(|(key, _)| *key != "checksum")) {
        hasher.update(key.as_bytes()).update(text.as_bytes());
    }
    hasher.finalize().to_hex().to_string()
}

struct Stored {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Stored {
    fn new(tensor: &Tensor) -> Result<Self> {
        let (_, dtype) =
            TYPES.iter().find(|(kind, _)| *kind == tensor.kind()).context("a tensor has an unknown type")?;
        Ok(Self {
            dtype: *dtype,
            shape: tensor.size().iter().map(|&size| size as usize).collect(),
            bytes: bytes_of(tensor),
        })
    }
}

impl View for Stored {
    fn dtype(&self) -> Dtype {
        self.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}
