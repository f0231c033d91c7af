//! Finding and reading files of raw numbers.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use ganzoo_core::prelude::*;

use crate::names::natural_key;

/// Opens a file, and unpacks it if it is gzipped. A browser may unpack a file and keep its name, so content decides.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let gzipped = file.fill_buf()?.starts_with(&[0x1f, 0x8b, 8]);
    Ok(if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// A file's name.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The files with a `wanted` name, in natural order, in `folder` or else in the first of `subfolders` that has any.
pub fn find(folder: &Path, subfolders: &[&str], wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let inner = subfolders.iter().map(|name| folder.join(name)).filter(|inner| inner.is_dir());
    for folder in std::iter::once(folder.to_owned()).chain(inner) {
        let entries = fs::read_dir(&folder).with_context(|| format!("cannot open the folder {}", folder.display()))?;
        let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| Some(name_of(file)).is_some_and(|name| !name.starts_with('.') && wanted(&name)));
        files.retain(|file| file.is_file());
        files.sort_by_cached_key(|file| natural_key(name_of(file).as_bytes()));
        if !files.is_empty() {
            return Ok(files);
        }
    }
    Ok(Vec::new())
}

/// The bytes that an array of this shape takes, if it has any and the count is not absurd.
pub fn byte_count(shape: &[u64], element: u64) -> Result<u64> {
    let bytes = shape.iter().try_fold(element, |bytes, &size| bytes.checked_mul(size)).filter(|&bytes| bytes < 1 << 60);
    ensure!(bytes != Some(0), "it is empty: its shape is {shape:?}");
    bytes.with_context(|| format!("its header gives the impossible shape {shape:?}"))
}

/// Fails unless a file holds as many bytes as its header promised.
pub fn check_length(shape: &[u64], promised: u64, found: u64) -> Result<()> {
    ensure!(found >= promised, "it is cut short: the shape {shape:?} needs {promised} bytes, and it has {found}");
    ensure!(found == promised, "it has more than the {promised} bytes of its header's shape, {shape:?}");
    Ok(())
}
