//! Tensors that are costly to make, kept on disk under a hash of all that decides them.

use std::collections::HashMap;
use std::fs::{self, File};

use anyhow::{Context, Result};
use tch::{Device, Tensor};

use crate::files;
use crate::tensor_file::{load_tensors, save_tensors};

/// The tensors kept under `key`, on the CPU. If there are none, `make` gives them, while other threads and processes
/// that want the same key wait.
pub fn kept(key: &str, make: impl FnOnce() -> Result<Vec<Tensor>>) -> Result<Vec<Tensor>> {
    let folder = files::cache_folder()?.join("scoring");
    let unwritable = || format!("cannot write to the cache in {}; GANZOO_CACHE moves it", folder.display());
    let name = blake3::hash(format!("{} {key}", env!("CARGO_PKG_VERSION")).as_bytes()).to_hex();
    let path = folder.join(&name[..32]).with_extension("safetensors");
    // A damaged file is as good as none.
    let read = || load_tensors(&path).ok().map(|(named, _)| named.into_values().collect());
    if let Some(tensors) = read() {
        return Ok(tensors);
    }

    fs::create_dir_all(&folder).with_context(unwritable)?;
    let lock = File::create(path.with_extension("lock")).with_context(unwritable)?;
    lock.lock().with_context(unwritable)?;
    if let Some(tensors) = read() {
        return Ok(tensors);
    }
    let numbered =
        |(index, tensor): (usize, &Tensor)| (format!("{index:04}"), tensor.to_device(Device::Cpu).contiguous());
    let named = make()?.iter().enumerate().map(numbered).collect();
    save_tensors(&path, &named, HashMap::new())?;
    Ok(named.into_values().collect())
}
