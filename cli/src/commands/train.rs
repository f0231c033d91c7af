//! `ganzoo train`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::foreground;
use crate::specs::{self, SpecArgs};
use ganzoo_engine::run::{Job, RunFolder};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ganzoo train spec.yaml\n  ganzoo train spec.yaml --out runs/gp --set objective=wgan-gp --set seed=1"
)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// A new or empty folder [default: runs/NAME, numbered if that is taken]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let draft = args.spec.draft()?;
    ensure!(
        draft.get("compare").is_none(),
        "this spec is a comparison; use `ganzoo compare`, or add `--set compare=null` for one run"
    );
    let (spec, data) = specs::load(&draft)?;
    let folder = || match &args.out {
        Some(path) => RunFolder::create(path),
        None => RunFolder::create_numbered(&args.spec.default_out()),
    };
    foreground::train(Job::alone(spec, data, folder)?)
}
