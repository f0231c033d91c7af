//! `ganzoo check`.

use anyhow::Result;
use ganzoo_core::device::Request;

use crate::run::memory;
use crate::specs::{self, SpecArgs};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ganzoo check spec.yaml --set objective=wgan-gp")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
}

pub fn run(args: Args) -> Result<()> {
    let draft = args.spec.draft()?;
    if draft.get("compare").is_some() {
        return crate::compare::check(&draft);
    }
    let (spec, data) = specs::load(&draft)?;
    let info = data.info()?;
    match Request::of(&spec, &info)?.choose() {
        Ok(device) => note!("{}", memory::describe(memory::needed(&spec, &data, &info, device.is_cuda())?)),
        Err(error) => note!("note: on this machine, {error}"),
    }
    print!("{}", spec.to_yaml()?);
    Ok(())
}
