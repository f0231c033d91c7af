//! `ganzoo predict`.

use std::path::PathBuf;

use anyhow::Result;
use ganzoo_engine::predict;
use ganzoo_engine::run::RunFolder;
use ganzoo_engine::train::Classifier;

use crate::specs::noted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ganzoo predict runs/labelled new-photos/ --out classes.csv")]
pub struct Args {
    /// The folder of a run that was trained with `labels`
    dir: PathBuf,
    /// The samples to classify: a folder of images, a table or a .npy file
    data: PathBuf,
    /// The table to write, with a row for each sample in order
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    /// Where the networks run: auto, cpu, cuda or cuda:N [default: the run's device if it is here, or the CPU]
    #[arg(long)]
    device: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let gan = RunFolder::open(&args.dir)?.gan(args.device.as_deref())?;
    let (classifier, known) = (Classifier::of(&gan)?, &gan.data);
    crate::output::prepare(&args.out, &args.dir, &gan.spec, &[&args.data])?;
    let data = noted(ganzoo_data::open_all_for(&args.data, known)?);

    predict::write(&args.out, &classifier, &known.classes, &data)?;
    note!("wrote {} predictions to {}", data.train.count(), args.out.display());
    Ok(())
}
