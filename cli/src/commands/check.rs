//! `ganzoo check`.

use anyhow::Result;
use ganzoo_engine::device::Request;

use crate::specs::{self, SpecArgs};
use ganzoo_engine::run::memory;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ganzoo check spec.yaml --set objective=wgan-gp")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
}

pub fn run(args: Args) -> Result<()> {
    let draft = args.spec.draft()?;
    if draft.get("compare").is_some() {
        for (name, spec) in ganzoo_engine::compare::check(&draft)? {
            print!("--- # {name}\n{}", spec.to_yaml()?);
        }
        return Ok(());
    }
    let (spec, data) = specs::load(&draft)?;
    let info = data.outline()?;
    match Request::of(&spec, &info)?.choose() {
        Ok(device) => note!("{}", memory::describe(memory::needed(&spec, &data, &info, device.is_cuda())?)),
        Err(error) => note!("note: on this machine, {error}"),
    }
    print!("{}", spec.to_yaml()?);
    Ok(())
}
