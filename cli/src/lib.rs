//! The commands of ganzoo. They know every plugin that is linked into the program, and name none.

// These go on when a pipe is closed, where the standard library's would panic.
#[macro_use(print, println)]
extern crate anstream;
#[macro_use(note)]
extern crate ganzoo_core;

pub mod commands;
pub mod compare;
pub mod failure;
pub mod run;

mod drawing;
mod output;
mod progress;
mod specs;
mod tensorboard;

use std::process::ExitCode;

use clap::Parser;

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
    failure::exit_code(|| {
        commands::doctor::check_libtorch()?;
        ganzoo_core::registry::check_names()?;
        command.run()
    })
}
