//! `ganzoo sample`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_engine::run::RunFolder;
use ganzoo_engine::sample::formats::Format;
use ganzoo_engine::sample::walk::Walk;
use ganzoo_engine::sample::{self, Order};

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ganzoo sample runs/first -n 64 --out grid.png
  ganzoo sample runs/first -n 50000 --out fakes/
  ganzoo sample runs/first --walk --truncation 0.7 --out walk.gif
  ganzoo sample runs/table -n 1000 --out rows.csv --seed 1")]
pub struct Args {
    /// The run's folder
    dir: PathBuf,
    /// How many samples [default: one for each latent, 16 with --walk, or 64]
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
    /// Trades variety for quality, from 1 for no change to 0 for the one typical sample
    #[arg(long, value_name = "T", default_value_t = 1.0, allow_negative_numbers = true)]
    truncation: f64,
    /// Moves each image of a grid along a smooth, closed path of latents, and writes FILE.gif
    #[arg(long, conflicts_with = "latents")]
    walk: bool,
    /// The frames of a walk, at 20 a second
    #[arg(long, default_value_t = 160, requires = "walk", value_parser = clap::value_parser!(u64).range(2..=10_000))]
    frames: u64,
    /// Where the networks run: auto, cpu, cuda or cuda:N [default: the run's device if it is here, or the CPU]
    #[arg(long)]
    device: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    ensure!((0.0..=2.0).contains(&args.truncation), "--truncation must be from 0 to 2, where 1 changes nothing");
    let gan = RunFolder::open(&args.dir)?.gan(args.device.as_deref())?;
    let latents = args.latents.as_deref().map(|path| read_latents(path, args.n, gan.model.latent)).transpose()?;
    let order = Order {
        count: args.n.unwrap_or(if args.walk { 16 } else { 64 }),
        seed: args.seed,
        latents,
        chain: args.chain,
        class: args.class.as_deref(),
        truncation: args.truncation,
    };
    if args.walk {
        let is_gif = args.out.to_string_lossy().to_lowercase().ends_with(".gif");
        ensure!(is_gif, "with --walk, --out must end in .gif");
        let walk = Walk::new(&gan, &order)?;
        output::prepare(&args.out, &args.dir, &gan.spec, &[])?;
        walk.write(&args.out, args.frames)?;
        note!("wrote {} frames to {}", args.frames, args.out.display());
        return Ok(());
    }
    let format = Format::of(&args.out, gan.data.shape)?;
    let drawn = sample::draw(&gan, order)?;

    output::prepare(&args.out, &args.dir, &gan.spec, &Vec::from_iter(args.latents.as_deref()))?;
    match format {
        Format::Array => ganzoo_data::write_npy(&args.out, &drawn.samples.to_kind(gan.data.units.kind()))?,
        Format::Other(write) => write(&args.out, &drawn)?,
    }
    note!("wrote {} samples to {}", drawn.samples.size()[0], args.out.display());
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
