//! NumPy's array files.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, Write};
use std::path::Path;

use ganzoo_core::data::{DataSpec, Dataset, Split, bytes_of};
use ganzoo_core::files::write_atomically;
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
use ganzoo_core::tch::Kind;
use ganzoo_core::torch::map_bytes;
use npyz::{DType, NpyHeader, Order, WriteOptions, WriterBuilder};

use crate::archive::Archive;
use crate::binary;
use crate::images::{self, Background, Fit, Size};
use crate::names::{UNLABELLED, listed};
use crate::splits;

/// NumPy's name for each type, without its byte order.
const TYPES: &[(&str, Kind)] = &[
    ("b1", Kind::Bool),
    ("u1", Kind::Uint8),
    ("i1", Kind::Int8),
    ("i2", Kind::Int16),
    ("i4", Kind::Int),
    ("i8", Kind::Int64),
    ("f2", Kind::Half),
    ("f4", Kind::Float),
    ("f8", Kind::Double),
    // tch has no wider unsigned types, so these are read as signed and then mended.
    ("u2", Kind::Int16),
    ("u4", Kind::Int),
    ("u8", Kind::Int64),
];

const MOST_HEADER_BYTES: usize = 1024;
/// The most that an array of a `.npz` file unpacks to.
const MOST_UNPACKED_BYTES: u64 = 64 << 30;
const MOST_CLASSES: f64 = 100_000.0;
/// A smaller array is copied, so that its file may be overwritten during a run. A larger one stays mapped.
const MOST_COPIED_BYTES: u64 = 1 << 30;

plugin! {
    /// A NumPy `.npy` or `.npz` file: vectors `[N, D]`, or images `[N, H, W]`, `[N, H, W, C]` or `[N, C, H, W]`.
    pub struct NpySpec: Data("npy") {
        /// The file. A `.npz` file holds the samples, and may hold their labels too.
        path: FilePath = FilePath::default(),
        /// A `.npy` file of `N` class numbers from 0, with -1 for a sample that has no class.
        labels: Option<FilePath> = None,
        /// The side of the square that images are cropped and scaled to, or their height and width. Left out, they keep
        /// their size, or get 64 if a side is over 256.
        size: Option<Size> = None,
        /// The values that become black and white. Left out, bytes stay as they are, and other values keep their contrast.
        range: Option<[f64; 2]> = None,
        /// What transparent pixels are laid over, as for `images`.
        background: Option<Background> = None,
        /// The share of the samples to hold out.
        #[schemars(range(min = 0, max = 0.9))]
        hold_out: f64 = 0.0,
    }
}

impl DataSpec for NpySpec {
    fn load(&self) -> Result<Dataset> {
        let dataset = self.read(Fit::asked(self.size, self.range, self.background)?)?;
        images::check_contrast(&dataset, self.range)?;
        let vectors = !dataset.shape().is_image();
        ensure!(!vectors || self.size.is_none(), "data.size: it is for images, and the file has {}", dataset.shape());
        Ok(splits::hold_out(dataset, self.hold_out))
    }
}

impl NpySpec {
    /// Reads every sample, and brings images to the shape of `fit`.
    pub(crate) fn read(&self, fit: Fit) -> Result<Dataset> {
        let failure = |path: &Path| format!("cannot read {}", path.display());
        let (samples, own_labels) = samples_and_labels(&self.path).with_context(|| failure(&self.path))?;
        let labels = |path: &FilePath| {
            let read = || as_labels(arrays(path)?.remove(0).1, samples.size()[0]);
            read().with_context(|| failure(path))
        };
        let labels = self.labels.as_ref().map(labels).transpose()?.or(own_labels);
        let columns = if samples.dim() == 2 { splits::numbered_columns(samples.size()[1]) } else { Vec::new() };
        fit.apply(Dataset { columns, ..splits::dataset(Split { samples, labels }, None, Vec::new()) })
    }
}

/// The one array of a file, or its two if one has a whole number for each row of the other.
fn samples_and_labels(path: &Path) -> Result<(Tensor, Option<Tensor>)> {
    let mut arrays = arrays(path)?;
    arrays.sort_by_key(|(_, array)| std::cmp::Reverse(array.numel()));
    let samples = as_samples(arrays[0].1.shallow_clone())?;
    let labels = arrays.get(1).map(|(name, labels)| {
        as_labels(labels.shallow_clone(), samples.size()[0])
            .with_context(|| format!("`{name}` is not the labels of `{}`", arrays[0].0))
    });
    Ok((samples, labels.transpose()?))
}

/// The one or two arrays of a `.npy` or a `.npz` file, by name.
fn arrays(path: &Path) -> Result<Vec<(String, Tensor)>> {
    if images::ending(path) != "npz" {
        return Ok(vec![(String::new(), array(&File::open(path)?)?)]);
    }
    let archive = Archive::open(path)?;
    let names: Vec<String> =
        archive.files.iter().map(|(file, _)| file.with_extension("").display().to_string()).collect();
    ensure!(
        matches!(names.len(), 1 | 2),
        "it has {} arrays ({}); save the samples alone, or with their labels",
        names.len(),
        listed(&names)
    );
    let unpack = |index: usize| {
        // A nameless file can be mapped, and leaves nothing behind.
        let mut file = BufWriter::new(tempfile::tempfile()?);
        archive.copy(index, MOST_UNPACKED_BYTES, &mut file)?;
        file.rewind()?;
        array(file.get_ref())
    };
    names.into_iter().zip(&archive.files).map(|(name, (_, index))| Ok((name, unpack(*index)?))).collect()
}

fn as_samples(array: Tensor) -> Result<Tensor> {
    let samples = match (array.size().as_slice(), array.kind()) {
        ([count] | [count, _], kind) => {
            let vectors = array.reshape([*count, -1]).to_kind(if kind == Kind::Float { kind } else { Kind::Double });
            check_finite(&vectors)?;
            vectors
        }
        ([_, _, _], _) => array.unsqueeze(3),
        ([_, _, _, 1..=4], _) => array,
        ([_, 1 | 3 | 4, _, _], _) => array.permute([0, 2, 3, 1]),
        (shape, _) => bail!("its shape is {shape:?}, and should be [N, D], [N, H, W] or [N, H, W, C]"),
    };
    // Other images are converted a few at a time, and need no copy before that.
    Ok(if samples.dim() == 2 || samples.kind() == Kind::Uint8 { samples.contiguous() } else { samples })
}

fn check_finite(vectors: &Tensor) -> Result<()> {
    // The extremes pass NaN on, and need no copy of the array.
    let finite_rows = vectors.amin([1], false).isfinite().logical_and(&vectors.amax([1], false).isfinite());
    let (finite, row) = finite_rows.min_dim(0, false);
    let row = row.int64_value(&[]);
    let column = vectors.get(row).isfinite().min_dim(0, false).1.int64_value(&[]);
    ensure!(finite.int64_value(&[]) == 1, "element [{row}, {column}] is NaN or infinite");
    Ok(())
}

fn as_labels(array: Tensor, count: i64) -> Result<Tensor> {
    let shape = array.size();
    ensure!(shape == [count] || shape == [count, 1], "its shape is {shape:?}, and there are {count} samples");
    let labels = array.reshape([count]).to_kind(Kind::Double);
    ensure!(
        labels.round().clamp(UNLABELLED as f64, MOST_CLASSES - 1.0).equal(&labels),
        "labels must be whole numbers from -1 to {}",
        MOST_CLASSES - 1.0
    );
    Ok(labels.to_kind(Kind::Int64))
}

/// The header, and where the numbers start.
fn header(file: &File) -> Result<(NpyHeader, u64)> {
    let mut start = Vec::new();
    file.take(12 + MOST_HEADER_BYTES as u64).read_to_end(&mut start)?;
    let (length, offset) = match start.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, ..]) => (u32::from_le_bytes([a, b, 0, 0]), 10),
        Some(&[_, _, a, b, c, d, ..]) => (u32::from_le_bytes([a, b, c, d]), 12),
        _ => bail!("it is not a .npy file; write one with `numpy.save`"),
    };
    // The parser allocates the length that it is told, and recurses on every bracket.
    let end = offset + length as usize;
    let text = start.get(offset..end).context("its header is cut short, or too long for a plain array")?;
    ensure!(text.iter().filter(|byte| b"([{".contains(byte)).count() <= 2, "it has named fields; save a plain array");
    Ok((NpyHeader::from_reader(&start[..end]).ok().context("its header is damaged")?, end as u64))
}

fn array(file: &File) -> Result<Tensor> {
    let (header, offset) = header(file)?;
    let described = header.dtype().descr();
    let name = described.trim_matches(['\'', '<', '>', '|', '=']);
    let &(_, kind) = TYPES
        .iter()
        .find(|(known, _)| *known == name)
        .with_context(|| format!("its type is {described}; save plain numbers, as with `.astype('float64')`"))?;
    let (shape, width) = (header.shape(), kind.elt_size_in_bytes() as u64);
    let length = binary::byte_count(shape, width)?;
    binary::check_length(shape, length, file.metadata()?.len() - offset)?;
    ensure!(shape.len() <= 4, "it has {} axes, and the most is 4", shape.len());

    let mut bytes = map_bytes(file, offset)?;
    if described.contains('>') {
        bytes = bytes.view([-1, width as i64]).flip([1]).view([-1]);
    } else if length <= MOST_COPIED_BYTES || !offset.is_multiple_of(width) {
        bytes = bytes.copy();
    }
    let [sizes, strides] = [shape, header.strides()].map(|axes| axes.iter().map(|&n| n as i64).collect::<Vec<_>>());
    let numbers = bytes.view_dtype(kind).as_strided(sizes, strides, 0);
    Ok(match name {
        "u2" => numbers.to_kind(Kind::Int).bitwise_and_(0xffff),
        "u4" | "u8" => numbers.to_kind(Kind::Double).remainder_(256_f64.powi(width as i32)),
        _ => numbers,
    })
}

/// Writes a tensor as a `.npy` file of the same type and shape.
pub fn write_npy(path: &Path, tensor: &Tensor) -> Result<()> {
    let (name, _) = TYPES.iter().find(|(_, kind)| *kind == tensor.kind()).context("NumPy has no such type")?;
    let byte_order = if name.ends_with('1') { '|' } else { '<' };
    let options = WriteOptions::new_header_only().dtype(DType::Plain(format!("{byte_order}{name}").parse()?));
    let shape: Vec<u64> = tensor.size().iter().map(|&size| size as u64).collect();
    write_atomically(path, |file| {
        options.order(Order::C).shape(&shape).writer(&mut *file).write_header_only()?;
        tensor.reshape([-1]).split(1 << 20, 0).iter().try_for_each(|chunk| Ok(file.write_all(&bytes_of(chunk))?))
    })
}
