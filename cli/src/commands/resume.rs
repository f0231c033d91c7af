//! `ganzoo resume`.

use std::path::PathBuf;

use anyhow::Result;
use ganzoo_engine::run::{Job, RunFolder, stored};

use crate::foreground;
use crate::specs::{Overrides, noted};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ganzoo resume runs/first\n  ganzoo resume runs/first --set train.steps=20000")]
pub struct Args {
    /// The run's folder
    dir: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: Args) -> Result<()> {
    let folder = RunFolder::open(&args.dir)?.lock()?;
    let (spec, data) = stored::resume(&folder, |draft| args.overrides.apply(draft))?;
    foreground::train(Job::alone(spec, noted(data), || Ok(folder))?)
}
