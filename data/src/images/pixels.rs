//! Decoding many files into one array.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fast_image_resize::Resizer;
use ganzoo_core::prelude::*;
use image::metadata::Orientation;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decode::{Header, decode, header};
use super::fit::{CHUNK_BYTES, Fit, Target, usual_size};
use crate::cache::Store;
use crate::names::listed;

/// A folder with more files or more bytes than these goes to the cache.
const MOST_UNCACHED_FILES: usize = 1000;
const MOST_UNCACHED_BYTES: u64 = 16 << 20;
/// The usual size is judged from about this many files, spread over the folder.
const SURVEYED: usize = 1000;

/// Image files to decode.
pub struct Files<'a> {
    pub root: &'a Path,
    /// Paths from the root.
    pub paths: Vec<&'a PathBuf>,
    pub fit: Fit,
    pub skip_unreadable: bool,
}

/// What decoding found.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    target: Target,
    encodings: BTreeMap<String, usize>,
    resized: usize,
    turned: usize,
    /// Why each unreadable file is so, by its index.
    pub unreadable: BTreeMap<usize, String>,
}

impl Files<'_> {
    /// The readable images as uint8 `[N, H, W, C]`, in order.
    pub fn pixels(&self) -> Result<(Tensor, Findings)> {
        let (bytes, findings) = self.store()?.get(|out| self.decode_into(out))?;
        Ok((findings.target.view(&bytes), findings))
    }

    /// What the user should know of `findings`.
    pub fn describe(&self, findings: &Findings) -> Vec<String> {
        let Findings { target, encodings, resized, turned, unreadable } = findings;
        let mut notes = Vec::new();
        let plain = if target.channels == 1 { "grey" } else { "RGB" };
        if encodings.keys().any(|encoding| encoding != plain) {
            let counts: Vec<_> = encodings.iter().map(|(encoding, count)| format!("{count} {encoding}")).collect();
            notes.push(format!("images became 8-bit {plain}, with any transparency over white: {}", counts.join(", ")));
        }
        if *resized > 0 {
            let [height, width] = target.size;
            let advice = if self.fit.size.is_none() { "; `size` sets another size" } else { "" };
            notes.push(format!("{resized} images were cropped at the centre and scaled to {width} × {height}{advice}"));
        }
        if *turned > 0 {
            notes.push(format!("{turned} images were turned upright, as their EXIF data asks"));
        }
        if !unreadable.is_empty() {
            notes.push(format!("left out {} unreadable images: {}", unreadable.len(), self.name(unreadable)));
        }
        notes
    }

    fn name(&self, unreadable: &BTreeMap<usize, String>) -> String {
        let name = |(&index, reason): (&usize, &String)| format!("{} ({reason})", self.paths[index].display());
        listed(&unreadable.iter().map(name).collect::<Vec<_>>())
    }

    fn store(&self) -> Result<Store> {
        // The time of the last change of status also moves when a copy keeps the old modification time.
        let state = |path: &&PathBuf| match fs::metadata(self.root.join(path)) {
            Ok(file) => [file.len() as i64, file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()],
            Err(_) => [0; 5],
        };
        let states: Vec<[i64; 5]> = self.paths.par_iter().map(state).collect();
        let bytes: u64 = states.iter().map(|state| state[0] as u64).sum();
        if states.len() <= MOST_UNCACHED_FILES && bytes <= MOST_UNCACHED_BYTES {
            return Ok(Store::Memory);
        }
        let mut stamp = blake3::Hasher::new();
        stamp.update(&[self.skip_unreadable.into()]);
        for (path, state) in self.paths.iter().zip(states) {
            stamp.update(path.as_os_str().as_bytes()).update(&[0]).update(state.map(i64::to_le_bytes).as_flattened());
        }
        let name = format!("{:?} {:?}", self.root.canonicalize()?, self.fit);
        Ok(Store::Disk { name, stamp: stamp.finalize().to_string() })
    }

    fn target(&self) -> Target {
        let header = |path: &&PathBuf| header(&self.root.join(path)).ok();
        let size = self.fit.size.unwrap_or_else(|| {
            let surveyed = self.paths.par_iter().step_by(self.paths.len().div_ceil(SURVEYED));
            usual_size(&surveyed.filter_map(header).map(|header| header.size).collect::<Vec<_>>())
        });
        let any_colour = || self.paths.par_iter().filter_map(header).any(|header| header.colour);
        Target { size, channels: self.fit.channels.unwrap_or_else(|| if any_colour() { 3 } else { 1 }) }
    }

    fn decode_into(&self, out: &mut dyn Write) -> Result<Findings> {
        let target = self.target();
        let mut findings =
            Findings { target, encodings: BTreeMap::new(), resized: 0, turned: 0, unreadable: BTreeMap::new() };
        let style = ProgressStyle::with_template("reading images {wide_bar} {pos} of {len}, {eta} left")?;
        let bar = ProgressBar::new(self.paths.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let per_chunk = (CHUNK_BYTES / target.shape().numel() as usize).max(4 * rayon::current_num_threads());
        for (start, paths) in (0..).step_by(per_chunk).zip(self.paths.chunks(per_chunk)) {
            let decoded: Vec<_> = (paths.par_iter())
                .map_init(Resizer::new, |resizer, path| read(&self.root.join(path), target, resizer))
                .inspect(|_| bar.inc(1))
                .collect();
            for (index, outcome) in (start..).zip(decoded) {
                match outcome {
                    Ok((pixels, header)) => {
                        out.write_all(&pixels)?;
                        *findings.encodings.entry(header.encoding.into()).or_default() += 1;
                        findings.resized += usize::from(header.size != target.size);
                        findings.turned += usize::from(header.orientation != Orientation::NoTransforms);
                    }
                    Err(error) => drop(findings.unreadable.insert(index, error.to_string().trim().into())),
                }
            }
        }
        let count = findings.unreadable.len();
        ensure!(
            count == 0 || self.skip_unreadable && count < self.paths.len(),
            "{count} of the images in {} cannot be read: {}. Remove them, or set `data.skip_unreadable: true`",
            self.root.display(),
            self.name(&findings.unreadable)
        );
        Ok(findings)
    }
}

fn read(path: &Path, target: Target, resizer: &mut Resizer) -> Result<(Vec<u8>, Header)> {
    let (image, header) = decode(path)?;
    let bytes = match image.color().channel_count() {
        1 => image.into_luma8().into_raw(),
        2 => image.into_luma_alpha8().into_raw(),
        3 => image.into_rgb8().into_raw(),
        _ => image.into_rgba8().into_raw(),
    };
    Ok((target.convert(&bytes, header.size, resizer)?, header))
}
