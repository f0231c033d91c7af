//! The IDX files of MNIST and its relatives.

use std::io::Read;
use std::path::{Path, PathBuf};

use ganzoo_core::data::{DataSpec, Dataset, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
use ganzoo_core::tch::Kind;

use crate::binary::{self, name_of};
use crate::images::Fit;
use crate::names::listed;
use crate::splits;

/// The most that one file unpacks to.
const MOST_BYTES: u64 = 8 << 30;

plugin! {
    /// A folder of IDX files as MNIST has them, gzipped or not.
    ///
    /// It trains on `train-images-idx3-ubyte` and holds out `t10k-images-idx3-ubyte`. Label files are optional.
    pub struct IdxSpec: Data("idx") {
        /// The folder, or one file of images.
        path: FilePath = FilePath::default(),
        /// The side that images are scaled to. Left out, they keep their size.
        #[schemars(range(min = 8, max = 1024))]
        size: Option<i64> = None,
    }
}

impl DataSpec for IdxSpec {
    fn load(&self) -> Result<Dataset> {
        Fit::square(self.size).apply(read(&self.path, Vec::new())?)
    }
}

/// Whether this is the name of an IDX file of images.
pub fn is_images(name: &str) -> bool {
    name.trim_end_matches(".gz").ends_with("idx3-ubyte")
}

/// The files of images in a folder, or where torchvision puts them.
pub fn image_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = binary::find(folder, &["raw", "MNIST/raw", "FashionMNIST/raw"], is_images)?;
    // An unpacked copy sorts just before its archive.
    files.dedup_by_key(|file| name_of(file).trim_end_matches(".gz").to_owned());
    Ok(files)
}

/// Reads a folder, or one file of images with the labels beside it.
pub fn read(path: &Path, classes: Vec<String>) -> Result<Dataset> {
    if path.is_file() {
        return Ok(splits::dataset(split(path)?, None, classes));
    }
    let files = image_files(path)?;
    let find = |words: &[&str]| -> Result<Option<Split>> {
        let found: Vec<_> = files.iter().filter(|file| words.iter().any(|word| name_of(file).contains(word))).collect();
        let names: Vec<_> = found.iter().map(|file| name_of(file)).collect();
        ensure!(found.len() < 2, "{} holds several sets ({}); give each a folder", path.display(), listed(&names));
        found.first().map(|file| split(file)).transpose()
    };
    let train = find(&["train"])?.with_context(|| format!("{} has no train-images-idx3-ubyte(.gz)", path.display()))?;
    let held_out = find(&["t10k", "test"])?;
    ensure!(
        held_out.as_ref().is_none_or(|test| test.samples.size()[1..] == train.samples.size()[1..]),
        "the training and test images in {} differ in size",
        path.display()
    );
    Ok(splits::dataset(train, held_out, classes))
}

fn split(images: &Path) -> Result<Split> {
    let read = |path: &Path, axes| array(path, axes).with_context(|| format!("cannot read {}", path.display()));
    let mut samples = read(images, 3)?.unsqueeze(3);
    // EMNIST alone stores its images column by column.
    if name_of(images).to_lowercase().starts_with("emnist") {
        samples = samples.transpose(1, 2).contiguous();
    }
    let name = name_of(images).trim_end_matches(".gz").replace("images", "labels").replace("idx3", "idx1");
    let beside = [format!("{name}.gz"), name].map(|name| images.with_file_name(name));
    let Some(file) = beside.iter().find(|file| file.is_file() && *file != images) else {
        return Ok(Split { samples, labels: None });
    };
    let labels = read(file, 1)?.to_kind(Kind::Int64);
    let (given, needed) = (labels.size()[0], samples.size()[0]);
    ensure!(given == needed, "{} has {given} labels for {needed} images", file.display());
    Ok(Split { samples, labels: Some(labels) })
}

fn array(path: &Path, axes: u8) -> Result<Tensor> {
    const UNSIGNED_BYTES: u8 = 8;
    let mut file = binary::open(path)?;
    let mut word = || -> Result<[u8; 4]> {
        let mut bytes = [0; 4];
        file.read_exact(&mut bytes).context("its header is cut short")?;
        Ok(bytes)
    };
    ensure!(word()? == [0, 0, UNSIGNED_BYTES, axes], "it is not an IDX file of bytes with {axes} axes");
    let shape = (0..axes).map(|_| Ok(u32::from_be_bytes(word()?).into())).collect::<Result<Vec<u64>>>()?;
    let promised = binary::byte_count(&shape, 1)?;
    ensure!(promised <= MOST_BYTES, "its header gives the shape {shape:?}, and the limit is {} GiB", MOST_BYTES >> 30);
    // The buffer grows only as bytes arrive, whatever the header says.
    let mut bytes = Vec::new();
    file.take(promised + 1).read_to_end(&mut bytes)?;
    binary::check_length(&shape, promised, bytes.len() as u64)?;
    Ok(Tensor::from_slice(&bytes).reshape(shape.iter().map(|&size| size as i64).collect::<Vec<_>>()))
}
