//! The `ganzoo` command line with one more command, `agree`, which compares a GPU with the CPU.
//!
//! Its cases come from the registry, so a new plugin needs no new test. CI runs it on the stand-in devices.

mod cases;
mod commands;
mod fixtures;
mod scoring;
mod table;
mod training;

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use ganzoo_core::anyhow::{Result, ensure};
use ganzoo_engine::device;
use ganzoo_engine::failure;

use self::fixtures::Fixtures;
use self::table::Table;

/// Compares training, scores and commands on a GPU with those on the CPU, the most important first.
#[derive(Parser)]
#[command(name = "agree")]
struct Args {
    /// Run only the cases whose name holds one of these
    words: Vec<String>,
    /// Start no case after this many seconds, and count the rest as failed
    #[arg(long, default_value_t = 360)]
    seconds: u64,
    /// The weights of a feature network that needs a file, as NAME=FILE
    #[arg(long, value_name = "NAME=FILE")]
    weights: Vec<String>,
}

/// Runs the command line.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_none_or(|command| command != "agree") {
        return ganzoo::main();
    }
    ganzoo_cli::exit_code(|| agree(Args::parse_from(std::env::args_os().skip(1))))
}

fn agree(Args { words, seconds, weights }: Args) -> Result<()> {
    ganzoo_core::torch::forbid_tf32();
    ganzoo_core::threads::use_threads(1);
    let (gpu, fixtures) = (device::choose("cuda")?, Fixtures::write()?);
    let mut table = Table::new(words, Duration::from_secs(seconds));
    training::check(&mut table, gpu);
    scoring::check_metrics(&mut table, gpu);
    commands::check(&mut table, &fixtures);
    scoring::check_features(&mut table, gpu, &weights);
    commands::check_data(&mut table, &fixtures);
    print!("{table}");
    ensure!(table.passed(), failure::Failed("the GPU does not agree with the CPU".into()));
    Ok(())
}
