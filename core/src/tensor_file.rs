//! Named tensors in a safetensors file.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors, View};
use tch::{Kind, Tensor};

use crate::data::bytes_of;
use crate::files;

const TYPES: [(Kind, Dtype); 4] =
    [(Kind::Float, Dtype::F32), (Kind::Double, Dtype::F64), (Kind::Int64, Dtype::I64), (Kind::Uint8, Dtype::U8)];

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
