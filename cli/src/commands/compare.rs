//! `ganzoo compare`.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;

use crate::compare::{self, Redo, Venue};
use crate::specs::SpecArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ganzoo compare demo
  ganzoo compare spec.yaml --out runs/first --set compare.seeds=10
  ganzoo compare spec.yaml --slurm

A comparison is a spec with a `compare` block:
  data: ring
  compare:
    seeds: 5
    grid: {objective: [standard, fisher], sampler: [adam, sghmc]}")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The comparison's folder. Runs that it already holds are kept [default: runs/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many runs train at once [default: one for each core, or two for each GPU]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Submit the runs as a Slurm job array, and a job that then writes the report
    #[arg(long, conflicts_with = "jobs")]
    slurm: bool,
    #[command(flatten)]
    redo: Redo,
    /// What a task of the job array runs: SPEC is the comparison's folder, and this is one run's place in it
    #[arg(long, hide = true)]
    task: Option<PathBuf>,
    /// What `compare` starts for each run on a GPU: this is the GPU's index, and the work comes on standard input
    #[arg(long, hide = true)]
    worker: Option<usize>,
}

pub fn run(args: Args) -> Result<()> {
    if let Some(place) = &args.task {
        return compare::run_task(&args.spec.spec, place);
    }
    if let Some(gpu) = args.worker {
        return compare::serve(gpu);
    }
    let title = args.spec.spec.file_stem().unwrap_or_default().to_string_lossy();
    let out = args.out.unwrap_or_else(|| args.spec.default_out());
    let venue = if args.slurm { Venue::Slurm } else { Venue::Local(args.jobs.map(NonZero::get)) };
    compare::run(&args.spec.draft()?, &title, &out, venue, &args.redo)
}
