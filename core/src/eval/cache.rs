//! Tensors that are costly to make, kept on disk under a hash of all that decides them.

use std::fs::{self, File};

use anyhow::{Context, Result};
use tch::{Device, Tensor};

use crate::files::{self, PARTIAL_PREFIX};

/// The tensors kept under `key`, on the CPU. If there are none, `make` gives them, while other threads and processes
/// that want the same key wait.
pub fn kept(key: &str, make: impl FnOnce() -> Result<Vec<Tensor>>) -> Result<Vec<Tensor>> {
    let folder = files::cache_folder()?.join("scoring");
    let unwritable = || format!("cannot write to the cache in {}; GANZOO_CACHE moves it", folder.display());
    let name = blake3::hash(format!("{} {key}", env!("CARGO_PKG_VERSION")).as_bytes()).to_hex();
    let path = folder.join(&name[..32]).with_extension("safetensors");
    let read = || {
        let mut named = Tensor::read_safetensors(&path).ok()?;
        named.sort_by_key(|(index, _)| index.parse::<usize>().ok());
        Some(named.into_iter().map(|(_, tensor)| tensor).collect())
    };
    if let Some(tensors) = read() {
        return Ok(tensors);
    }

    fs::create_dir_all(&folder).with_context(unwritable)?;
    let lock = File::create(path.with_extension("lock")).with_context(unwritable)?;
    lock.lock().with_context(unwritable)?;
    if let Some(tensors) = read() {
        return Ok(tensors);
    }
    let tensors: Vec<_> = make()?.iter().map(|tensor| tensor.to_device(Device::Cpu).contiguous()).collect();
    let named: Vec<_> = tensors.iter().enumerate().map(|(index, tensor)| (index.to_string(), tensor)).collect();
    let write = || -> Result<()> {
        let partial = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempfile_in(&folder)?;
        Tensor::write_safetensors(&named, partial.path())?;
        Ok(fs::rename(partial.path(), &path)?)
    };
    write().with_context(unwritable)?;
    Ok(tensors)
}
