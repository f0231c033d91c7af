//! `ganzoo verify`: runs the conformance checks on plugins.

use anyhow::{Result, ensure};
use ganzoo_core::registry;

use crate::failure::Failed;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ganzoo verify fisher\n  ganzoo verify '{type: sghmc, precondition: false}'\n  ganzoo verify --all"
)]
pub struct Args {
    /// A plugin's name, or its block with options, as in a spec
    #[arg(value_name = "NAME", required_unless_present = "all")]
    plugins: Vec<String>,
    /// Check every objective, regularizer and sampler
    #[arg(long, conflicts_with = "plugins")]
    all: bool,
}

pub fn run(Args { mut plugins, all }: Args) -> Result<()> {
    if all {
        plugins = ganzoo_verify::KINDS.into_iter().flat_map(registry::entries).map(|entry| entry.name.into()).collect();
    }
    let mut failed = Vec::new();
    for plugin in &plugins {
        for report in ganzoo_verify::verify(plugin)? {
            print!("{report}");
            failed.extend((!report.passed()).then_some(report.name));
        }
    }
    ensure!(failed.is_empty(), Failed(format!("checks failed for: {}", failed.join(", "))));
    Ok(())
}
