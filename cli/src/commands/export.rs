//! `ganzoo export`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use ganzoo_engine::export::{write_script, write_weights};
use ganzoo_engine::run::RunFolder;
use ganzoo_engine::sample;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ganzoo export runs/first --out generator.pt
  ganzoo export runs/first --out chain-0.safetensors --chain 0")]
pub struct Args {
    /// The run's folder
    dir: PathBuf,
    /// FILE.pt for torch.jit.load, or FILE.safetensors for the weights by name
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Export this chain alone, counting from 0
    #[arg(long, value_name = "K")]
    chain: Option<i64>,
    /// Where the networks run: auto, cpu, cuda or cuda:N [default: the run's device if it is here, or the CPU]
    #[arg(long)]
    device: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let write = match args.out.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        Some("pt") => write_script,
        Some("safetensors") => write_weights,
        _ => bail!("--out must end in .pt or .safetensors"),
    };
    let gan = RunFolder::open(&args.dir)?.gan(args.device.as_deref())?;
    let ensemble = sample::generators(&gan, args.chain)?;
    crate::output::prepare(&args.out, &args.dir, &gan.spec, &[])?;
    write(&args.out, &gan, &ensemble)?;

    let (members, classes) = (ensemble.members.len(), ensemble.model.layout.classes);
    let what = if members == 1 { "the generator".into() } else { format!("a mixture of {members} generators") };
    let classes = if classes > 0 { format!(" and classes [N] from 0 to {}", classes - 1) } else { String::new() };
    note!("wrote {what} to {}; it takes latents [N, {}]{classes}", args.out.display(), ensemble.model.latent);
    Ok(())
}
