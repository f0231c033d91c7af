//! The Python version of CIFAR. Its pickles are parsed as plain data, and the objects that they name are never made.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use ganzoo_core::prelude::*;
use serde_pickle::{DeOptions, HashableValue, Value};

use super::PIXELS;

/// CIFAR-100's training file, the largest, has 155 MB.
const MOST_BYTES: u64 = 1 << 30;
const MOST_CLASSES: i64 = 100;

/// The images and labels of one file.
pub fn batch(path: &Path) -> Result<(Tensor, Tensor)> {
    let mut fields = read(path)?;
    // With NumPy's own classes unknown, an array reads as the tuple of its state, which ends in its bytes.
    let pixels = match take(&mut fields, &["data"])? {
        Value::Tuple(mut state) if state.get(3) == Some(&Value::Bool(false)) => state.pop(),
        _ => None,
    };
    let Some(Value::Bytes(pixels)) = pixels else { bail!("it is not a CIFAR batch: its `data` is no plain array") };
    let label = |value: Value| match value {
        Value::I64(label @ 0..MOST_CLASSES) => Ok(label),
        _ => bail!("it is not a CIFAR batch: its labels are not whole numbers under {MOST_CLASSES}"),
    };
    let labels: Vec<i64> = items(take(&mut fields, &["labels", "fine_labels"])?).map(label).collect::<Result<_>>()?;
    let fits = !labels.is_empty() && pixels.len() == labels.len() * PIXELS as usize;
    ensure!(fits, "it is not a CIFAR batch: it has {} bytes for {} images", pixels.len(), labels.len());
    Ok((Tensor::from_slice(&pixels).view([-1, 3, 32, 32]).permute([0, 2, 3, 1]), Tensor::from_slice(&labels)))
}

/// The names in the file that lies beside a batch.
pub fn class_names(batch: &Path) -> Option<Vec<String>> {
    let mut fields = ["batches.meta", "meta"].into_iter().find_map(|name| read(&batch.with_file_name(name)).ok())?;
    let name = |value: Value| match value {
        Value::String(name) => Some(name),
        Value::Bytes(name) => String::from_utf8(name).ok(),
        _ => None,
    };
    items(take(&mut fields, &["label_names", "fine_label_names"]).ok()?).map(name).collect()
}

fn read(path: &Path) -> Result<Value> {
    let file = BufReader::new(File::open(path)?.take(MOST_BYTES));
    let options = DeOptions::new().replace_unresolved_globals();
    serde_pickle::value_from_reader(file, options).context("it is cut short, or is not a CIFAR batch")
}

/// Takes the value of the first of `keys` that a dictionary has, as Python 2 or 3 wrote it.
fn take(fields: &mut Value, keys: &[&str]) -> Result<Value> {
    let Value::Dict(fields) = fields else { bail!("it is not a CIFAR batch") };
    let mut forms = keys.iter().flat_map(|&key| [HashableValue::Bytes(key.into()), HashableValue::String(key.into())]);
    forms
        .find_map(|key| fields.remove(&key))
        .with_context(|| format!("it is not a CIFAR batch: it has no `{}`", keys[0]))
}

fn items(list: Value) -> impl Iterator<Item = Value> {
    if let Value::List(items) = list { items } else { Vec::new() }.into_iter()
}
