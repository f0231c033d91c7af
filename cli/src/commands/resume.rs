//! `ganzoo resume`.

use std::path::PathBuf;

use anyhow::Result;
use ganzoo_core::device;
use ganzoo_core::spec::Draft;
use serde_json::json;

use crate::run::{self, RunFolder};
use crate::specs::{self, Overrides};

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
    // What the stored spec leaves empty stays so, whatever today's rules recommend.
    let stored = Draft::read(&folder.spec_path())?.with_defaults(json!({}));
    let (spec, data) = specs::load(&args.overrides.apply(stored.clone())?)?;
    run::check_continues(&stored.resolve(&data)?, &spec)?;
    let (device, info) = (device::choose(&spec.device)?, data.info()?);
    run::in_foreground(run::Job { folder, spec, data, info, device, needs_scores: false })
}
