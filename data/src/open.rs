//! Data from a bare path, as commands take it.

use std::fs;
use std::path::Path;

use ganzoo_core::data::{DataInfo, Dataset, PixelRule, Shape};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;

use crate::binary;
use crate::cifar;
use crate::idx;
use crate::images::{self, Fit, ImagesSpec};
use crate::npy::NpySpec;
use crate::table;

/// Reads a file by its ending, or a folder by its content. Samples keep their order.
///
/// With `like`, images are brought to that shape, and samples of any other shape are an error.
pub fn open(path: &Path, like: Option<Shape>) -> Result<Dataset> {
    Request { shape: like, ..Request::default() }.read(path)
}

/// [`open`], for samples that must be like `data`. A table gives that data's columns, by name.
pub fn open_for(path: &Path, data: &DataInfo) -> Result<Dataset> {
    Request::like(data).read(path)
}

/// [`open_for`], with every sample in the training split, whichever split it belongs to.
pub fn open_all_for(path: &Path, data: &DataInfo) -> Result<Dataset> {
    let mut dataset = Request { is_unsorted: true, ..Request::like(data) }.read(path)?;
    if let Some(held_out) = dataset.held_out.take() {
        dataset.train.samples = Tensor::cat(&[dataset.train.samples, held_out.samples], 0);
        dataset.train.labels = None;
    }
    Ok(dataset)
}

/// Whether [`open`] takes `path` for a NumPy array.
pub fn is_array(path: &Path) -> bool {
    matches!(images::ending(path).as_str(), "npy" | "npz")
}

/// Whether a file of this name would be read with the folder that it is in.
pub fn is_part_of_folder(path: &Path) -> bool {
    let name = binary::name_of(path);
    images::ENDINGS.contains(&images::ending(path).as_str())
        || images::is_label_file(path)
        || name.contains("-ubyte")
        || cifar::is_batch(&name)
}

#[derive(Default)]
struct Request<'a> {
    shape: Option<Shape>,
    columns: &'a [String],
    pixels: PixelRule,
    /// Whether the names of folders are passed over.
    is_unsorted: bool,
}

impl<'a> Request<'a> {
    fn like(data: &'a DataInfo) -> Self {
        Self { shape: Some(data.shape), columns: &data.columns, pixels: data.pixels, is_unsorted: false }
    }

    fn read(&self, path: &Path) -> Result<Dataset> {
        let is_folder = fs::metadata(path).with_context(|| format!("cannot open {}", path.display()))?.is_dir();
        let (fit, file, name) = (Fit::like(self.shape, self.pixels), FilePath(path.into()), binary::name_of(path));
        let dataset = match images::ending(path).as_str() {
            _ if is_folder && !idx::image_files(path)?.is_empty() => fit.apply(idx::read(path, Vec::new())?),
            _ if is_folder && !cifar::batches(path)?.is_empty() => fit.apply(cifar::read(path)?),
            ending if is_folder || ending == "zip" || images::ENDINGS.contains(&ending) => {
                ImagesSpec { path: file, ..Default::default() }.read(fit, !self.is_unsorted)
            }
            _ if is_array(path) => NpySpec { path: file, ..Default::default() }.read(fit),
            "csv" | "tsv" | "tab" | "txt" | "dat" => table::with_columns(file, self.columns),
            ending if ending == "bin" || cifar::is_batch(&name) => fit.apply(cifar::read(path)?),
            _ if idx::is_images(&name) => fit.apply(idx::read(path, Vec::new())?),
            _ => bail!(
                "cannot tell what {} holds: data is a .npy, .npz, .csv, .tsv or .zip file, or a folder of images, IDX or CIFAR files",
                path.display()
            ),
        }?;
        if let Some(needed) = self.shape.filter(|&needed| needed != dataset.shape()) {
            bail!("{} holds {}, and {needed} are needed", path.display(), dataset.shape());
        }
        Ok(dataset)
    }
}
