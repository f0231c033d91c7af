//! `ganzoo resume`.

use std::path::PathBuf;

use anyhow::Result;
use ganzoo_core::device::Request;
use ganzoo_core::spec::Draft;
use serde_json::json;

use crate::run::{self, RunFolder, stored};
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
    let mut draft = Draft::read(&folder.spec_path())?.with_defaults(json!({}));
    for (key, path) in stored::moved_files(&json!({"data": draft.get("data"), "eval": draft.get("eval")}), &args.dir) {
        draft.apply(&key, &json!(path), &key);
    }
    let (_, data) = specs::load(&args.overrides.apply(draft.clone())?)?;
    let before = draft.resolve(&data)?;
    // A schedule that was a share of the run stays one, or a longer run would idle at its last, low rate.
    for (key, share) in stored::shares(&before, &data, &args.dir) {
        draft.apply(&key, &json!(share), &key);
    }
    let spec = args.overrides.apply(draft)?.resolve(&data)?;
    run::check_continues(&before, &spec)?;
    let info = data.info()?;
    let device = Request::of(&spec, &info)?.choose()?;
    run::memory::needed(&spec, &data, &info, device.is_cuda())?;
    run::in_foreground(run::Job { folder, spec, data, info, device, needs_scores: false })
}
