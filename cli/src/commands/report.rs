//! `ganzoo report`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ganzoo_records::plan::{self, Plan};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ganzoo report runs/demo")]
pub struct Args {
    /// The folder of a run or of a comparison, finished or not
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> Result<()> {
    if dir.join(plan::FILE).is_file() {
        Plan::read(&dir).context("`ganzoo compare` with the same spec writes a damaged plan again")?;
        super::compare::print_table(&ganzoo_report::write_comparison(&dir)?, &dir);
        return Ok(());
    }
    ensure!(dir.join("summary.json").is_file(), "{} holds neither a run nor a comparison", dir.display());
    ganzoo_report::write_run(&dir)?;
    println!("report: {}", dir.join("report.html").display());
    Ok(())
}
