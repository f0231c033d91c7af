//! The commands of ganzoo. They read the command line, call the engine, and print.

// These go on when a pipe is closed, where the standard library's would panic.
#[macro_use(print, println)]
extern crate anstream;
#[macro_use(note)]
extern crate ganzoo_core;

mod commands;
mod exit;
mod foreground;
mod output;
mod signals;
mod specs;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
pub use exit::exit_code;
pub use specs::built_in;

/// A GAN objective zoo: mix any objective with any sampler, and compare them side by side.
#[derive(Parser)]
#[command(
    name = "ganzoo",
    version,
    after_help = "\
Examples:
  ganzoo compare demo                       Five methods on built-in data, with a report
  ganzoo train spec.yaml --out runs/first   One run
  ganzoo sample runs/first -n 64 --out grid.png
  ganzoo list objective                     What can be mixed

A whole spec:
  data: ring
  objective: fisher
  sampler: sghmc"
)]
pub struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command line.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    ganzoo_core::torch::keep_freed_memory();
    ganzoo_core::torch::yield_when_busy();
    ganzoo_core::torch::forbid_tf32();
    exit_code(|| {
        commands::doctor::check_libtorch()?;
        ganzoo_core::registry::check_names()?;
        command.run()
    })
}
