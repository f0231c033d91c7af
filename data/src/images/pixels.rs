//! Decoding many files into one array.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use fast_image_resize::Resizer;
use ganzoo_core::data::PixelRule;
use ganzoo_core::prelude::*;
use image::metadata::Orientation;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::decode::{self, DEEP, Header, Page, Values};
use super::fit::{CHUNK_BYTES, Fit, SURVEYED_IMAGES, Target, stride_over, usual_size};
use super::source::Source;
use super::{background, range};
use crate::cache::Store;
use crate::names::listed;

/// A folder with more files or more bytes than these goes to the cache.
const MOST_UNCACHED_FILES: usize = 1000;
const MOST_UNCACHED_BYTES: u64 = 16 << 20;
/// The usual size is judged from about this many files, spread over the folder.
const SURVEYED: usize = 1000;
/// For values that are not bytes, in a set that is otherwise made of bytes.
const FULL_RANGE: [f64; 2] = [0.0, u16::MAX as f64];

/// Image files to decode.
pub struct Files<'a> {
    pub source: &'a Source,
    /// Paths from the root.
    pub paths: Vec<&'a PathBuf>,
    pub fit: Fit,
    pub skip_unreadable: bool,
}

/// What decoding found.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub target: Target,
    encodings: BTreeMap<String, usize>,
    resized: usize,
    turned: usize,
    /// Why each unreadable file is so, by its index.
    unreadable: BTreeMap<usize, String>,
    /// How many images each file has that has several, by its index.
    stacks: BTreeMap<usize, usize>,
}

impl Findings {
    /// How many images came from the file of this index.
    pub fn count(&self, file: usize) -> usize {
        self.stacks.get(&file).copied().unwrap_or(usize::from(!self.unreadable.contains_key(&file)))
    }
}

impl Files<'_> {
    /// The readable images as uint8 `[N, H, W, C]`, in order.
    pub fn pixels(&self) -> Result<(Tensor, Findings)> {
        let (bytes, findings) = self.store()?.get(|out| self.decode_into(out))?;
        Ok((findings.target.view(&bytes), findings))
    }

    /// What the user should know of `findings`.
    pub fn describe(&self, findings: &Findings) -> Vec<String> {
        let Findings { target, encodings, resized, turned, unreadable, stacks } = findings;
        let mut notes = Vec::new();
        let plain = if target.channels == 1 { "grey" } else { "RGB" };
        if encodings.keys().any(|encoding| encoding != plain) {
            let counts: Vec<_> = encodings.iter().map(|(encoding, count)| format!("{count} {encoding}")).collect();
            notes.push(format!("images became 8-bit {plain}: {}", counts.join(", ")));
        }
        notes.extend(target.rule.range.map(range::describe));
        notes.extend(
            target.rule.background.map(|rgb| format!("clear pixels became {rgb:?}; `background` sets another colour")),
        );
        if !stacks.is_empty() {
            notes.push(format!(
                "{} files are stacks, of {} images in all",
                stacks.len(),
                stacks.values().sum::<usize>()
            ));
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
        let states: Vec<[i64; 5]> = self.paths.par_iter().map(|path| self.source.state(path)).collect();
        let bytes: u64 = states.iter().map(|state| state[0] as u64).sum();
        if states.len() <= MOST_UNCACHED_FILES && bytes <= MOST_UNCACHED_BYTES {
            return Ok(Store::Memory);
        }
        let mut stamp = blake3::Hasher::new();
        stamp.update(&[self.skip_unreadable.into()]);
        for (path, state) in self.paths.iter().zip(states) {
            stamp.update(path.as_os_str().as_bytes()).update(&[0]).update(state.map(i64::to_le_bytes).as_flattened());
        }
        let name = format!("{:?} {:?}", self.source.root.canonicalize()?, self.fit);
        Ok(Store::Disk { name, stamp: stamp.finalize().to_string() })
    }

    fn target(&self) -> Target {
        let header = |path: &&PathBuf| decode::header(&self.source.read(path).ok()?).ok();
        let surveyed = self.paths.par_iter().step_by(self.paths.len().div_ceil(SURVEYED));
        let surveyed: Vec<(&PathBuf, Header)> = surveyed.filter_map(|path| Some((*path, header(path)?))).collect();
        let sizes: Vec<[i64; 2]> = surveyed.iter().map(|(_, header)| header.size()).collect();
        let any_colour = || self.paths.par_iter().filter_map(header).any(|header| header.colour);

        let deep_values = |page: Page| match page.values {
            Values::Deep(values) => {
                let is_alpha = |at: usize| page.header.has_alpha && at % page.channels == page.channels - 1;
                (0..values.len())
                    .step_by(stride_over(values.len()))
                    .filter(|at| !is_alpha(*at))
                    .map(|at| values[at])
                    .collect()
            }
            Values::Bytes(_) => Vec::new(),
        };
        let range = self.fit.range_for(self.survey(&surveyed, |header| header.encoding == DEEP, deep_values).concat());
        let vanishing = |page: Page| {
            let channels = page.channels;
            background::vanishes_on(&self.bytes_of(page, range), channels)
        };
        let transparent =
            Vec::from_iter(self.survey(&surveyed, |header| header.has_alpha, vanishing).into_iter().flatten());
        Target {
            size: self.fit.size.unwrap_or_else(|| usual_size(&sizes)),
            channels: self.fit.channels.unwrap_or_else(|| if any_colour() { 3 } else { 1 }),
            rule: PixelRule { range, background: self.fit.background_for(&transparent) },
        }
    }

    /// What `look` makes of the pages of some of the files whose header is `wanted`.
    fn survey<T: Send>(
        &self,
        files: &[(&PathBuf, Header)],
        wanted: fn(&Header) -> bool,
        look: impl Fn(Page) -> T + Sync,
    ) -> Vec<T> {
        let paths: Vec<&PathBuf> = files.iter().filter(|(_, header)| wanted(header)).map(|(path, _)| *path).collect();
        let of_file = |path: &&PathBuf| {
            let mut found = Vec::new();
            // A file that cannot be read is named when all are decoded.
            let _ = self.source.read(path).and_then(|bytes| {
                decode::each_page(bytes, |page| {
                    found.push(look(page));
                    Ok(())
                })
            });
            let stride = (found.len() * paths.len().min(SURVEYED_IMAGES) / SURVEYED_IMAGES).max(1);
            found.into_iter().step_by(stride)
        };
        paths.par_iter().step_by(paths.len().div_ceil(SURVEYED_IMAGES).max(1)).flat_map_iter(of_file).collect()
    }

    fn bytes_of(&self, page: Page, range: Option<[f64; 2]>) -> Vec<u8> {
        page.into_bytes(range.unwrap_or(FULL_RANGE), self.fit.asked.range.is_some())
    }

    /// Each image of one file, in the target's shape.
    fn read(&self, path: &Path, target: Target, resizer: &mut Resizer) -> Result<Vec<(Vec<u8>, Header)>> {
        let mut images = Vec::new();
        decode::each_page(self.source.read(path)?, |page| {
            let header = page.header;
            images.push((target.convert(&self.bytes_of(page, target.rule.range), header.size(), resizer)?, header));
            Ok(())
        })?;
        Ok(images)
    }

    fn decode_into(&self, out: &mut dyn Write) -> Result<Findings> {
        let target = self.target();
        let (encodings, unreadable, stacks) = Default::default();
        let mut findings = Findings { target, encodings, resized: 0, turned: 0, unreadable, stacks };
        let style = ProgressStyle::with_template("reading images {wide_bar} {pos} of {len}, {eta} left")?;
        let bar = ProgressBar::new(self.paths.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let per_chunk = (CHUNK_BYTES / target.shape().numel() as usize).max(4 * rayon::current_num_threads());
        for (start, paths) in (0..).step_by(per_chunk).zip(self.paths.chunks(per_chunk)) {
            let decoded: Vec<_> = (paths.par_iter())
                .map_init(Resizer::new, |resizer, path| self.read(path, target, resizer))
                .inspect(|_| bar.inc(1))
                .collect();
            for (index, outcome) in (start..).zip(decoded) {
                let images = outcome.unwrap_or_else(|error| {
                    findings.unreadable.insert(index, error.to_string().trim().into());
                    Vec::new()
                });
                findings.stacks.extend((images.len() > 1).then_some((index, images.len())));
                for (pixels, header) in images {
                    out.write_all(&pixels)?;
                    *findings.encodings.entry(header.encoding.into()).or_default() += 1;
                    findings.resized += usize::from(header.size() != target.size);
                    findings.turned += usize::from(header.orientation != Orientation::NoTransforms);
                }
            }
        }
        let count = findings.unreadable.len();
        ensure!(
            count == 0 || self.skip_unreadable && count < self.paths.len(),
            "{count} of the images in {} cannot be read: {}. Remove them, or set `data.skip_unreadable: true`",
            self.source.root.display(),
            self.name(&findings.unreadable)
        );
        Ok(findings)
    }
}
