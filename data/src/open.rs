//! Data from a bare path, as commands take it.

use std::fs;
use std::path::Path;

use ganzoo_core::data::{DataInfo, DataSpec, Dataset, Shape};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;

use crate::images::{self, Fit, ImagesSpec};
use crate::npy::NpySpec;
use crate::table::TableSpec;
use crate::{binary, cifar, idx};

/// Reads a file by its ending, or a folder by its content. Samples keep their order.
///
/// With `like`, images are brought to that shape, and samples of any other shape are an error.
pub fn open(path: &Path, like: Option<Shape>) -> Result<Dataset> {
    read(path, like, &[])
}

/// [`open`], for input to a run that trained on `data`. A table gives the run's columns by name, if it has them all.
pub fn open_for(path: &Path, data: &DataInfo) -> Result<Dataset> {
    read(path, Some(data.shape), &data.columns)
}

/// Whether [`open`] takes `path` for a NumPy array.
pub fn is_array(path: &Path) -> bool {
    images::ending(path) == "npy"
}

fn read(path: &Path, like: Option<Shape>, columns: &[String]) -> Result<Dataset> {
    let is_folder = fs::metadata(path).with_context(|| format!("cannot open {}", path.display()))?.is_dir();
    let (fit, file) = (Fit::like(like), FilePath(path.into()));
    let dataset = match images::ending(path).as_str() {
        _ if is_folder && !idx::image_files(path)?.is_empty() => fit.apply(idx::read(path, Vec::new())?),
        _ if is_folder && !cifar::batches(path)?.is_empty() => fit.apply(cifar::read(path)?),
        ending if is_folder || images::ENDINGS.contains(&ending) => {
            ImagesSpec { path: file, ..Default::default() }.read(fit)
        }
        "npy" => NpySpec { path: file, ..Default::default() }.read(fit),
        "csv" | "tsv" | "tab" | "txt" | "dat" => {
            TableSpec { path: file, ..Default::default() }.preferring(columns)?.load()
        }
        "bin" => fit.apply(cifar::read(path)?),
        _ if idx::is_images(&binary::name_of(path)) => fit.apply(idx::read(path, Vec::new())?),
        _ => bail!(
            "cannot tell what {} holds: data is a .npy, .csv or .tsv file, or a folder of images, IDX or CIFAR files",
            path.display()
        ),
    }?;
    if let Some(needed) = like.filter(|&needed| needed != dataset.shape()) {
        bail!("{} holds {}, and {needed} are needed", path.display(), dataset.shape());
    }
    Ok(dataset)
}
