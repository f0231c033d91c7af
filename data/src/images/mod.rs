//! Folders and zip files of images.

mod background;
mod decode;
mod fit;
mod label_files;
mod layout;
mod pixels;
mod range;
mod source;
mod tiff;

use std::sync::Arc;

pub use background::Background;
pub use decode::{ENDINGS, ending};
pub use fit::{Fit, Size};
use ganzoo_core::data::{DataSpec, Dataset, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
pub use label_files::is_one as is_label_file;
use layout::{Labelled, Layout};
use pixels::Files;
pub use range::check_contrast;
use source::Source;

use crate::names::UNLABELLED;
use crate::splits;

plugin! {
    /// A folder or a zip file of JPEG, PNG, WebP, BMP, GIF, TIFF or PNM images.
    ///
    /// Subfolders are classes. Images beside them, or in a folder named `unlabelled`, have no class. With `train` and
    /// `test` (or `val`) folders, it trains on the first and holds out the second. A `labels.csv`, or StyleGAN's
    /// `dataset.json`, gives the classes in place of the folders.
    pub struct ImagesSpec: Data("images") {
        /// The folder or the zip file.
        path: FilePath = FilePath::default(),
        /// The side of the square that images are cropped and scaled to, or their height and width. Left out, it is the
        /// size that most of them have, or 64 if they are large or of many sizes.
        size: Option<Size> = None,
        /// The values that become black and white. Left out, bytes stay as they are, and other values keep their contrast.
        range: Option<[f64; 2]> = None,
        /// What transparent pixels are laid over: `white`, `black`, `grey` or `[red, green, blue]`. Left out, it is the
        /// first of those three on which the images do not vanish.
        background: Option<Background> = None,
        /// 1 for grey or 3 for colour. Left out, images are in colour if any of them is.
        #[schemars(range(min = 1, max = 3))]
        channels: Option<i64> = None,
        /// The share of the images to hold out, in a folder with no test split.
        #[schemars(range(min = 0, max = 0.9))]
        hold_out: f64 = 0.0,
        /// Whether a damaged image is left out, with a note. Otherwise it is an error.
        skip_unreadable: bool = false,
    }
}

impl DataSpec for ImagesSpec {
    fn load(&self) -> Result<Dataset> {
        ensure!(self.channels != Some(2), "data.channels: expected 1 for grey or 3 for colour, found `2`");
        let data =
            self.read(Fit { channels: self.channels, ..Fit::asked(self.size, self.range, self.background)? }, true)?;
        check_contrast(&data, self.range).map(|()| data)
    }
}

impl ImagesSpec {
    /// Reads the images to the shape of `fit`. Unless they are `sorted` into splits and classes, all are taken, in order.
    pub(crate) fn read(&self, fit: Fit, sorted: bool) -> Result<Dataset> {
        let mut notes = Vec::new();
        let source = Source::open(&self.path, &mut notes)?;
        let Layout { mut train, mut held_out, classes } = match sorted {
            true => Layout::of(source.images.clone(), label_files::classes(&source, &mut notes)?, &mut notes),
            false => {
                Layout { train: source.images.iter().map(|it| (it.clone(), UNLABELLED)).collect(), ..Layout::default() }
            }
        };
        if self.hold_out > 0.0 {
            ensure!(held_out.is_empty(), "data.hold_out: {} already has a held-out split", source.root.display());
            let pick = |rows: Vec<i64>| rows.iter().map(|&row| train[row as usize].clone()).collect::<Vec<_>>();
            [train, held_out] = splits::divide(train.len(), self.hold_out).map(pick);
        }

        let paths = train.iter().chain(&held_out).map(|(path, _)| path).collect();
        let files = Files { source: &source, paths, fit, skip_unreadable: self.skip_unreadable };
        let (pixels, findings) = files.pixels()?;
        notes.extend(files.describe(&findings));

        // A file gives no image if it is unreadable, and several if it is a stack.
        let mut counts = (0..).map(|file| findings.count(file));
        let [train, held_out] = [train, held_out].map(|files: Vec<Labelled>| {
            let images = files.into_iter().zip(&mut counts).flat_map(|((path, label), count)| {
                let name = path.to_string_lossy().into_owned();
                (1..=count).map(move |page| (if count > 1 { format!("{name}#{page}") } else { name.clone() }, label))
            });
            images.unzip::<_, _, Vec<String>, Vec<i64>>()
        });
        let split = |labels: &[i64], start: usize| Split {
            samples: pixels.narrow(0, start as i64, labels.len() as i64),
            labels: labels.iter().any(|&label| label != UNLABELLED).then(|| Tensor::from_slice(labels)),
        };
        let ((sources, labels), (_, held_labels)) = (train, held_out);
        let held_out = (!held_labels.is_empty()).then(|| split(&held_labels, labels.len()));
        let dataset = splits::dataset(split(&labels, 0), held_out, classes);
        Ok(Dataset { sources: Arc::new(sources), pixels: findings.target.rule, notes, ..dataset })
    }
}
