//! Folders of image files.

mod decode;
mod fit;
mod layout;
mod pixels;
mod walk;

use std::path::Path;
use std::sync::Arc;

pub use decode::{ENDINGS, ending};
pub use fit::Fit;
use ganzoo_core::data::{DataSpec, Dataset, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
use layout::{Labelled, Layout};
use pixels::Files;

use crate::names::UNLABELLED;
use crate::splits;

plugin! {
    /// A folder of JPEG, PNG, WebP, BMP, GIF, TIFF or PNM images.
    ///
    /// Subfolders are classes. Images beside them, or in a folder named `unlabelled`, have no class. With `train` and
    /// `test` (or `val`) folders, it trains on the first and holds out the second.
    pub struct ImagesSpec: Data("images") {
        /// The folder.
        path: FilePath = FilePath::default(),
        /// The side of the square that images are cropped and scaled to. Left out, it is the size that most of them
        /// have, or 64 if they are large or of many sizes.
        #[schemars(range(min = 8, max = 256))]
        size: Option<i64> = None,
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
        self.read(Fit { channels: self.channels, ..Fit::square(self.size) })
    }
}

impl ImagesSpec {
    /// Reads the folder, or a single image, to the shape of `fit`.
    pub(crate) fn read(&self, fit: Fit) -> Result<Dataset> {
        let mut notes = Vec::new();
        let (root, images) = match self.path.parent().zip(self.path.file_name()).filter(|_| self.path.is_file()) {
            Some((folder, name)) => (Path::new(".").join(folder), vec![name.into()]),
            None => (self.path.to_path_buf(), walk::find_images(&self.path, &mut notes)?),
        };
        let Layout { mut train, mut held_out, classes } = Layout::of(images, &mut notes);
        if self.hold_out > 0.0 {
            ensure!(held_out.is_empty(), "data.hold_out: {} already has a held-out split", root.display());
            let pick = |rows: Vec<i64>| rows.iter().map(|&row| train[row as usize].clone()).collect::<Vec<_>>();
            [train, held_out] = splits::divide(train.len(), self.hold_out).map(pick);
        }

        let paths = train.iter().chain(&held_out).map(|(path, _)| path).collect();
        let files = Files { root: &root, paths, fit, skip_unreadable: self.skip_unreadable };
        let (pixels, findings) = files.pixels()?;
        notes.extend(files.describe(&findings));

        let mut indices = 0..;
        for images in [&mut train, &mut held_out] {
            images.retain(|_| indices.next().is_some_and(|index| !findings.unreadable.contains_key(&index)));
        }
        let split = |images: &[Labelled], start: usize| {
            let labels: Vec<i64> = images.iter().map(|(_, label)| *label).collect();
            Split {
                samples: pixels.narrow(0, start as i64, images.len() as i64),
                labels: labels.iter().any(|&label| label != UNLABELLED).then(|| Tensor::from_slice(&labels)),
            }
        };
        let held_out = (!held_out.is_empty()).then(|| split(&held_out, train.len()));
        let sources = Arc::new(train.iter().map(|(path, _)| path.to_string_lossy().into_owned()).collect());
        Ok(Dataset { sources, notes, ..splits::dataset(split(&train, 0), held_out, classes) })
    }
}
