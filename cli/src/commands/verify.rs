//! `ganzoo verify`: runs the conformance checks on plugins.

use anyhow::{Result, ensure};
use ganzoo_core::registry::Kind;

use ganzoo_engine::failure::Failed;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ganzoo verify fisher\n  ganzoo verify '{type: sghmc, precondition: false}'\n  ganzoo verify --all"
)]
pub struct Args {
    /// A plugin's name, or its block with options, as in a spec
    #[arg(value_name = "NAME", required_unless_present = "all")]
    plugins: Vec<String>,
    /// Check every plugin
    #[arg(long, conflicts_with = "plugins")]
    all: bool,
}

pub fn run(Args { plugins, all }: Args) -> Result<()> {
    let mut failed = Vec::new();
    let mut show = |report: ganzoo_verify::Report| {
        print!("{report}");
        failed.extend((!report.passed()).then_some(report.name));
    };
    for report in Kind::ALL.iter().filter(|_| all).flat_map(|&kind| ganzoo_verify::verify_all(kind)) {
        show(report?);
    }
    for plugin in &plugins {
        ganzoo_verify::verify(plugin)?.into_iter().for_each(&mut show);
    }
    ensure!(failed.is_empty(), Failed(format!("checks failed for: {}", failed.join(", "))));
    Ok(())
}
