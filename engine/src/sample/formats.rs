//! The files that samples are written as.

use std::fs;
use std::path::Path;

use crate::train::Gan;
use anyhow::{Context, Result, bail, ensure};
use ganzoo_core::data::{Shape, bytes_of};
use ganzoo_core::files;
use ganzoo_core::tch::Tensor;
use ganzoo_core::units::numbers;
use ganzoo_report::csv_text;
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use rayon::prelude::*;

use crate::run::pictures;

const MAX_IN_GRID: i64 = 10_000;

/// Samples of a run, with the class that each was asked to have.
pub struct Drawn<'a> {
    pub samples: Tensor,
    pub classes: Option<Tensor>,
    pub gan: &'a Gan,
}

/// How samples are written.
pub enum Format {
    /// As `.npy`, which the data crate writes as it reads.
    Array,
    /// By this function.
    Other(fn(&Path, &Drawn) -> Result<()>),
}

impl Format {
    /// Chooses by the path's ending.
    pub fn of(path: &Path, shape: Shape) -> Result<Self> {
        let ending = path.extension().map(|ending| ending.to_string_lossy().to_lowercase());
        let is_folder = path.to_string_lossy().ends_with('/');
        Ok(match ending.as_deref() {
            _ if is_folder && shape.is_image() => {
                let empty = fs::read_dir(path).map_or(true, |mut entries| entries.next().is_none());
                ensure!(empty, "{} is not empty, and new images would mix with what is there", path.display());
                Format::Other(write_images)
            }
            Some("npy") if !is_folder => Format::Array,
            Some("png") if !is_folder => Format::Other(write_picture),
            Some("csv") if !is_folder && !shape.is_image() => Format::Other(write_table),
            _ if shape.is_image() => bail!("for images, --out must end in .npy, .png or /, or with --walk in .gif"),
            _ => bail!("for vectors, --out must end in .npy, .csv or .png"),
        })
    }
}

fn write_picture(path: &Path, Drawn { samples, gan, .. }: &Drawn) -> Result<()> {
    let count = samples.size()[0];
    if !gan.data.shape.is_image() {
        return files::save(
            path,
            pictures::Canvas::around(samples).scatter(samples, &samples.select(1, 0).zeros_like())?,
        );
    }
    ensure!(count <= MAX_IN_GRID, "a grid holds at most {MAX_IN_GRID} images; end --out in / or .npy for more");
    files::save(path, pictures::grid(samples, (count as f64).sqrt().ceil() as i64)?.png()?)
}

/// Writes all of the images, or leaves none, since a part of them could pass for the whole.
fn write_images(folder: &Path, Drawn { samples, gan, .. }: &Drawn) -> Result<()> {
    let (count, height, width, channels) = samples.size4()?;
    let colour = if channels == 1 { image::ColorType::L8 } else { image::ColorType::Rgb8 };
    let digits = count.to_string().len();
    let path = |index: usize| folder.join(format!("{index:0digits$}.png"));
    let pixels = bytes_of(samples);
    let written = pixels.par_chunks(gan.data.shape.numel() as usize).enumerate().try_for_each(|(index, pixels)| {
        let mut png = Vec::new();
        PngEncoder::new(&mut png).write_image(pixels, width as u32, height as u32, colour.into())?;
        fs::write(path(index), png).with_context(|| format!("cannot write {}", path(index).display()))
    });
    written.inspect_err(|_| (0..count as usize).for_each(|index| drop(fs::remove_file(path(index)))))
}

fn write_table(path: &Path, Drawn { samples, classes, gan }: &Drawn) -> Result<()> {
    let (data, width) = (&gan.data, gan.data.shape.numel() as usize);
    let name = |index: usize| data.columns.get(index).cloned().unwrap_or_else(|| format!("x{index}"));
    let label = classes.as_ref().map(|_| gan.spec.to_value()["data"]["label"].as_str().unwrap_or("label").to_owned());
    let classes = classes.as_ref().map(numbers).unwrap_or_default();
    files::write_atomically(path, |file| {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        table.write_record((0..width).map(name).chain(label).map(|name| csv_text(&name)))?;
        for (index, row) in numbers(samples).chunks(width).enumerate() {
            let class = classes.get(index).map(|&class| csv_text(&data.classes[class as usize]));
            table.serialize((row, class.as_slice()))?;
        }
        Ok(table.flush()?)
    })
}
