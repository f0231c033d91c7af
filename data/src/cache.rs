//! Decoded pixels, kept on disk and mapped into memory.
//!
//! A cache file is the pixels, then an [`Entry`] as JSON, then the length of that JSON.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use ganzoo_core::anyhow::anyhow;
use ganzoo_core::files::{PARTIAL_PREFIX, cache_folder, write_atomically};
use ganzoo_core::prelude::*;
use ganzoo_core::serde_json;
use ganzoo_core::torch::map_bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Raise it when the same files would decode to other pixels.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    version: u32,
    stamp: String,
    bytes: u64,
    details: T,
}

/// Where pixels are kept.
pub enum Store {
    Memory,
    /// One file for each `name`, which is replaced when the `stamp` of its source changes.
    Disk {
        name: String,
        stamp: String,
    },
}

impl Store {
    /// The bytes that `decode` writes, as a flat tensor, and what it returns. It runs only if they are not yet kept.
    pub fn get<T: Serialize + DeserializeOwned>(
        self,
        decode: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<(Tensor, T)> {
        let Store::Disk { name, stamp } = self else {
            let mut bytes = Vec::new();
            let details = decode(&mut bytes)?;
            return Ok((Tensor::from_slice(&bytes), details));
        };
        let folder = cache_folder()?.join("pixels").join(&blake3::hash(name.as_bytes()).to_hex()[..32]);
        let path = folder.join("pixels");
        if let Ok(kept) = read(&path, &stamp) {
            return Ok(kept);
        }
        let _turn = take_turn(&folder)
            .with_context(|| format!("cannot write in {}; set GANZOO_CACHE to another folder", folder.display()))?;
        // Another process may have done the work meanwhile.
        read(&path, &stamp).or_else(|_| {
            write(&path, &stamp, decode)?;
            read(&path, &stamp)
        })
    }
}

/// Waits until no other process is writing in `folder`, and clears away what a killed one left.
fn take_turn(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join("lock"))?;
    // Some cluster file systems have no locks. Writes are atomic there too, so only time is lost.
    if lock.lock().is_ok() {
        for entry in fs::read_dir(folder)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX) {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(lock)
}

fn write<T: Serialize>(path: &Path, stamp: &str, decode: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<()> {
    let mut bad_input = None;
    let written = write_atomically(path, |file| {
        let details = decode(file).map_err(|error| match error.downcast::<io::Error>() {
            Ok(error) => error.into(),
            Err(error) => anyhow!("{}", bad_input.insert(error)),
        })?;
        file.flush()?;
        let bytes = file.get_ref().metadata()?.len();
        let entry = serde_json::to_vec(&Entry { version: VERSION, stamp: stamp.into(), bytes, details })?;
        file.write_all(&entry)?;
        Ok(file.write_all(&(entry.len() as u64).to_le_bytes())?)
    });
    // A fault of the source is not a failure to write.
    bad_input.map_or(written, Err)
}

fn read<T: DeserializeOwned>(path: &Path, stamp: &str) -> Result<(Tensor, T)> {
    let file = File::open(path)?;
    let mut length = [0; 8];
    let end = file.metadata()?.len().saturating_sub(8);
    file.read_exact_at(&mut length, end)?;
    let start = end.checked_sub(u64::from_le_bytes(length)).context("the cache is damaged")?;
    let mut json = BufReader::new(&file);
    json.seek(SeekFrom::Start(start))?;
    let entry: Entry<T> = serde_json::from_reader(json.take(end - start))?;
    ensure!(entry.version == VERSION && entry.stamp == stamp && entry.bytes == start, "the cache is out of date");
    Ok((map_bytes(&file, 0)?.narrow(0, 0, start as i64), entry.details))
}
