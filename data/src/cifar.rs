//! CIFAR-10 and CIFAR-100, in their binary version or Python's.

mod pickled;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ganzoo_core::data::{DataSpec, Dataset, Split};
use ganzoo_core::files::open_text;
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
use ganzoo_core::tch::Kind;
use ganzoo_core::torch::map_bytes;

use crate::binary::{self, name_of};
use crate::images::Fit;
use crate::splits;

const PIXELS: i64 = 3 * 32 * 32;

plugin! {
    /// CIFAR-10 or CIFAR-100, unpacked: the binary version, or the Python version that torchvision downloads.
    ///
    /// It trains on `data_batch_*` or `train`, and holds out `test_batch` or `test`. CIFAR-100 has its fine labels. No
    /// code in a pickled file is run.
    pub struct CifarSpec: Data("cifar") {
        /// The folder, or one batch.
        path: FilePath = FilePath::default(),
        /// The side that images are scaled to. Left out, it is 32.
        #[schemars(range(min = 8, max = 1024))]
        size: Option<i64> = None,
    }
}

impl DataSpec for CifarSpec {
    fn load(&self) -> Result<Dataset> {
        Fit::square(self.size).apply(read(&self.path)?)
    }
}

/// What differs between the two sets.
struct Edition {
    label_bytes: i64,
    classes: i64,
    names_file: &'static str,
}

impl Edition {
    fn of(batch: &Path) -> Self {
        match name_of(batch).as_str() {
            "train.bin" | "test.bin" => Self { label_bytes: 2, classes: 100, names_file: "fine_label_names.txt" },
            _ => Self { label_bytes: 1, classes: 10, names_file: "batches.meta.txt" },
        }
    }
}

/// The batches in a folder, or in the folder that the archive unpacks to.
pub fn batches(folder: &Path) -> Result<Vec<PathBuf>> {
    let subfolders = ["cifar-10-batches-bin", "cifar-100-binary", "cifar-10-batches-py", "cifar-100-python"];
    binary::find(folder, &subfolders, is_batch)
}

pub fn is_batch(name: &str) -> bool {
    let stem = name.strip_suffix(".bin").unwrap_or(name);
    let is_numbered = stem.strip_prefix("data_batch_").is_some_and(|number| number.parse::<u32>().is_ok());
    is_numbered || matches!(stem, "test_batch" | "train" | "test")
}

fn is_pickled(batch: &Path) -> bool {
    batch.extension().is_none()
}

/// Reads a folder, or one batch.
pub fn read(path: &Path) -> Result<Dataset> {
    let (test, train): (Vec<_>, Vec<_>) = if path.is_file() {
        (Vec::new(), vec![path.to_owned()])
    } else {
        batches(path)?.into_iter().partition(|batch| name_of(batch).starts_with("test"))
    };
    let first = train
        .first()
        .with_context(|| format!("{} has no data_batch_1 or train, with or without .bin", path.display()))?;
    let names = match open_text(&first.with_file_name(Edition::of(first).names_file)) {
        _ if is_pickled(first) => pickled::class_names(first).unwrap_or_default(),
        Ok(file) => io::read_to_string(file)?.split_whitespace().map(str::to_owned).collect(),
        Err(_) => Vec::new(),
    };
    let held_out = (!test.is_empty()).then(|| split(&test)).transpose()?;
    Ok(splits::dataset(split(&train)?, held_out, names))
}

fn split(batches: &[PathBuf]) -> Result<Split> {
    let read = |path: &PathBuf| batch(path).with_context(|| format!("cannot read {}", path.display()));
    let (images, labels): (Vec<_>, Vec<_>) = batches.iter().map(read).collect::<Result<_>>()?;
    Ok(Split { samples: Tensor::cat(&images, 0).contiguous(), labels: Some(Tensor::cat(&labels, 0)) })
}

/// The images and labels of one file.
fn batch(path: &Path) -> Result<(Tensor, Tensor)> {
    if is_pickled(path) {
        return pickled::batch(path);
    }
    let (file, Edition { label_bytes, classes, .. }) = (File::open(path)?, Edition::of(path));
    let (length, record) = (file.metadata()?.len() as i64, label_bytes + PIXELS);
    ensure!(
        length > 0 && length % record == 0,
        "it is cut short or is not a CIFAR batch: its {length} bytes do not make records of {record}"
    );
    let records = map_bytes(&file, 0)?.view([-1, record]);
    let labels = records.select(1, label_bytes - 1).to_kind(Kind::Int64);
    let largest = labels.max().int64_value(&[]);
    ensure!(largest < classes, "it is not a CIFAR-{classes} batch: it has the label {largest}");
    Ok((records.narrow(1, label_bytes, PIXELS).unflatten(1, [3, 32, 32]).permute([0, 2, 3, 1]), labels))
}
