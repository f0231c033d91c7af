//! `ganzoo sample`.

mod formats;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ganzoo_core::spec::nearest;
use ganzoo_core::tch::{Device, Kind, Tensor};

use self::formats::{Drawn, writer};
use crate::run::RunFolder;
use crate::{drawing, output};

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
    /// Where the networks run: auto, cpu, cuda or cuda:N [default: the run's device if it is here, or the CPU]
    #[arg(long)]
    device: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let gan = RunFolder::open(&args.dir)?.gan(args.device.as_deref())?;
    let write = writer(&args.out, gan.data.shape)?;
    let mut ensemble = drawing::generators(&gan, args.chain)?;

    let given = args.latents.as_deref().map(|path| read_latents(path, args.n, ensemble.model.latent)).transpose()?;
    let count = given.as_ref().map_or(args.n.unwrap_or(64), |latents| latents.size()[0]);
    drawing::check_count(&gan, count, "draw them in parts, each with its own --seed")?;
    let mut classes = ensemble.classes(count, args.seed);
    if let Some(path) = given.as_ref().filter(|latents| is_path(latents)) {
        // Any change of generator or of class would be a jump.
        classes = classes.map(|classes| classes.narrow(0, 0, 1).repeat([count]));
        if ensemble.members.len() > 1 {
            let first = ensemble.member_of(path).int64_value(&[0]) as usize;
            ensemble.members = vec![ensemble.members.swap_remove(first)];
            note!("the latents form a path, so one generator of chain {} draws them all", ensemble.members[0].0);
        }
    }
    let latents = given.unwrap_or_else(|| ensemble.latents(count, args.seed));
    if let Some(class) = &args.class {
        ensure!(classes.is_some(), "--class needs a run with `labels: {{conditional: true}}`");
        classes = Some(Tensor::full([count], class_index(class, &gan.data.classes)?, (Kind::Int64, Device::Cpu)));
    }

    output::prepare(&args.out, &args.dir, &gan.spec, &Vec::from_iter(args.latents.as_deref()))?;
    let samples = ensemble.generate(&latents, classes.as_ref()).samples;
    write(&args.out, &Drawn { samples, classes, gan: &gan })?;
    note!("wrote {count} samples to {}", args.out.display());
    Ok(())
}

/// Whether most latents are close to the one before, where independent ones would be √2 lengths apart.
fn is_path(latents: &Tensor) -> bool {
    let lengths = |rows: &Tensor| rows.norm_scalaropt_dim(2, [1], false);
    let steps = || lengths(&(latents.slice(0, 1, None, 1) - latents.slice(0, 0, -1, 1)));
    latents.size()[0] >= 3 && (steps().median() / lengths(latents).mean(None)).double_value(&[]) < 0.5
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
