//! `ganzoo sample`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ganzoo_core::data::{DataInfo, Shape, bytes_of};
use ganzoo_core::files;
use ganzoo_core::spec::nearest;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_report::csv_text;
use rayon::prelude::*;

use crate::drawing;
use crate::run::{RunFolder, pictures};

const MAX_IN_GRID: i64 = 10_000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ganzoo sample runs/first -n 64 --out grid.png
  ganzoo sample runs/first -n 50000 --out fakes/
  ganzoo sample runs/table -n 1000 --out rows.csv --seed 1")]
pub struct Args {
    /// The run's folder
    dir: PathBuf,
    /// How many samples [default: one for each latent, or 64]
    #[arg(short, value_parser = clap::value_parser!(i64).range(1..=100_000_000))]
    n: Option<i64>,
    /// FILE.npy, FILE.csv, FILE.png for a grid or a plot, or FOLDER/ for one image a file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// The seed of the latents
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Draw from this chain alone, counting from 0
    #[arg(long, value_name = "K")]
    chain: Option<i64>,
    /// The class of every sample, by name or by index
    #[arg(long, value_name = "C")]
    class: Option<String>,
    /// Latents to use, as floats [N, latent]
    #[arg(long, value_name = "FILE.npy")]
    latents: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let gan = RunFolder::open(&args.dir)?.gan()?;
    let write = writer(&args.out, gan.data.shape)?;
    let ensemble = drawing::generators(&gan, args.chain)?;

    let given = args.latents.as_deref().map(|path| read_latents(path, args.n, ensemble.model.latent)).transpose()?;
    let count = given.as_ref().map_or(args.n.unwrap_or(64), |latents| latents.size()[0]);
    drawing::check_count(&gan, count, "draw them in parts, each with its own --seed")?;
    let latents = given.unwrap_or_else(|| ensemble.latents(count, args.seed));
    let mut classes = ensemble.classes(count, args.seed);
    if let Some(class) = &args.class {
        ensure!(classes.is_some(), "--class needs a run with `labels: {{conditional: true}}`");
        classes = Some(Tensor::full([count], class_index(class, &gan.data.classes)?, (Kind::Int64, Device::Cpu)));
    }

    write(&args.out, &ensemble.generate(&latents, classes.as_ref()).samples, &gan.data)?;
    eprintln!("wrote {count} samples to {}", args.out.display());
    Ok(())
}

fn read_latents(path: &Path, count: Option<i64>, length: i64) -> Result<Tensor> {
    let latents = ganzoo_data::open(path, None)?.train.samples;
    let size = latents.size();
    ensure!(size[1..] == [length], "{} has shape {size:?}, and this generator takes [N, {length}]", path.display());
    let count = count.unwrap_or(size[0]);
    ensure!(count <= size[0], "-n asks for {count} samples, and {} has {} latents", path.display(), size[0]);
    Ok(latents.narrow(0, 0, count).to_kind(Kind::Float))
}

fn class_index(class: &str, names: &[String]) -> Result<i64> {
    let by_name =
        names.iter().position(|name| name == class).or(names.iter().position(|name| name.eq_ignore_ascii_case(class)));
    let index = by_name.or(class.parse().ok().filter(|&index| index < names.len()));
    let advice = || format!("there is no class `{class}`; {}", nearest(class, names.iter().map(String::as_str)));
    Ok(index.with_context(advice)? as i64)
}

type Writer = fn(&Path, &Tensor, &DataInfo) -> Result<()>;

/// Chooses the format, and makes the folder that it goes in.
fn writer(path: &Path, shape: Shape) -> Result<Writer> {
    let ending = path.extension().map(|ending| ending.to_string_lossy().to_lowercase());
    let is_folder = path.to_string_lossy().ends_with('/');
    let writer: Writer = match ending.as_deref() {
        _ if is_folder && shape.is_image() => {
            let empty = fs::read_dir(path).map_or(true, |mut entries| entries.next().is_none());
            ensure!(empty, "{} is not empty, and new images would mix with what is there", path.display());
            write_images
        }
        Some("npy") if !is_folder => write_npy,
        Some("png") if !is_folder => write_picture,
        Some("csv") if !is_folder && !shape.is_image() => write_table,
        _ if shape.is_image() => bail!("for images, --out must end in .npy, .png or /"),
        _ => bail!("for vectors, --out must end in .npy, .csv or .png"),
    };
    let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(writer)
}

fn write_npy(path: &Path, samples: &Tensor, data: &DataInfo) -> Result<()> {
    ganzoo_data::write_npy(path, &samples.to_kind(if data.shape.is_image() { Kind::Uint8 } else { Kind::Float }))
}

fn write_picture(path: &Path, samples: &Tensor, data: &DataInfo) -> Result<()> {
    let count = samples.size()[0];
    if !data.shape.is_image() {
        return files::save(
            path,
            pictures::Canvas::around(samples).scatter(samples, &samples.select(1, 0).zeros_like())?,
        );
    }
    ensure!(count <= MAX_IN_GRID, "a grid holds at most {MAX_IN_GRID} images; end --out in / or .npy for more");
    files::save(path, pictures::grid(samples, (count as f64).sqrt().ceil() as i64)?)
}

fn write_images(folder: &Path, samples: &Tensor, data: &DataInfo) -> Result<()> {
    let [height, width, channels] = data.shape.dims()[..] else { bail!("only images go into a folder") };
    let colour = if channels == 1 { image::ColorType::L8 } else { image::ColorType::Rgb8 };
    let digits = samples.size()[0].to_string().len();
    bytes_of(samples).par_chunks(data.shape.numel() as usize).enumerate().try_for_each(|(index, pixels)| {
        let path = folder.join(format!("{index:0digits$}.png"));
        image::save_buffer(&path, pixels, width as u32, height as u32, colour)
            .with_context(|| format!("cannot write {}", path.display()))
    })
}

fn write_table(path: &Path, samples: &Tensor, data: &DataInfo) -> Result<()> {
    let columns = data.shape.numel() as usize;
    files::write_atomically(path, |file| {
        let mut table = csv::Writer::from_writer(file);
        let name = |index: usize| data.columns.get(index).map_or_else(|| format!("x{index}"), |name| csv_text(name));
        table.write_record((0..columns).map(name))?;
        numbers(samples).chunks(columns).try_for_each(|row| table.serialize(row))?;
        Ok(table.flush()?)
    })
}
