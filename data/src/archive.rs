//! Zip files. They are read where they lie, and nothing is ever unpacked under a name from one.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ganzoo_core::prelude::*;
use zip::ZipArchive;

const MOST_BYTES: u64 = 1 << 40;
/// Past this size, content may not be more than this many times the size of its archive. Images are packed already,
/// and an array of mostly zeros packs about fifty times.
const FREELY_PACKED_BYTES: u64 = 256 << 20;
const MOST_RATIO: u64 = 200;

pub struct Archive {
    zip: Mutex<ZipArchive<BufReader<File>>>,
    /// The path of each file, and its number.
    pub files: Vec<(PathBuf, usize)>,
}

impl Archive {
    /// Opens an archive, and refuses it if its table of contents is past a limit or leads outside it.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let packed = file.metadata()?.len();
        let zip = ZipArchive::new(BufReader::new(file)).context("it is not a whole zip file")?;
        let (mut files, mut unpacked) = (Vec::new(), 0_u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            let inside = entry.enclosed_name().filter(|_| !name.starts_with(['/', '\\']));
            let path = inside.with_context(|| format!("it has a path outside itself, `{}`", name.escape_debug()))?;
            unpacked = unpacked.saturating_add(entry.size());
            files.extend((!entry.is_dir()).then_some((path, index)));
        }
        let limit = packed.saturating_mul(MOST_RATIO).clamp(FREELY_PACKED_BYTES, MOST_BYTES);
        ensure!(
            unpacked <= limit,
            "it unpacks to {} MiB, and the limit for an archive of its size is {} MiB; unpack it yourself",
            unpacked >> 20,
            limit >> 20
        );
        Ok(Self { zip: zip.into(), files })
    }

    /// Copies the file of this number to `out`, if it has no more than `most` bytes.
    pub fn copy(&self, index: usize, most: u64, out: &mut impl Write) -> Result<()> {
        let mut zip = self.zip.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let file = zip.by_index(index)?;
        let promised = file.size();
        ensure!(promised <= most, "the file is over the limit of {} GiB", most >> 30);
        ensure!(
            io::copy(&mut file.take(promised + 1), out)? == promised,
            "the file is not of the size that its archive gives"
        );
        Ok(())
    }
}
