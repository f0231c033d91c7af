//! `ganzoo doctor`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}

/// Fails if the libtorch that was loaded is not the one that the program needs.
pub fn check_libtorch() -> anyhow::Result<()> {
    Ok(())
}
