//! `ganzoo compare`.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use crate::signals::stop_at_signals;
use anyhow::{Result, ensure};
use ganzoo_engine::failure::Failed;

use crate::specs::SpecArgs;
use ganzoo_engine::compare::{self, Launcher, Outcome, Redo};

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
    /// Train again the runs whose settings or data have changed. The old ones move to DIR/replaced
    #[arg(long)]
    redo_changed: bool,
    /// Train a variant again, as after an edit to its code. The old runs move to DIR/replaced
    #[arg(long, value_name = "VARIANT")]
    redo: Vec<String>,
    /// What a task of the job array runs: SPEC is the comparison's folder, and this is one run's place in it
    #[arg(long, hide = true)]
    task: Option<PathBuf>,
    /// What `compare` starts for each run on a GPU: this is the GPU's index, and the work comes on standard input
    #[arg(long, hide = true)]
    worker: Option<usize>,
}

pub fn run(args: Args) -> Result<()> {
    if let Some(place) = &args.task {
        stop_at_signals()?;
        return compare::run_task(&args.spec.spec, place);
    }
    if let Some(gpu) = args.worker {
        stop_at_signals()?;
        return compare::serve(gpu);
    }
    let title = args.spec.spec.file_stem().unwrap_or_default().to_string_lossy();
    let out = args.out.unwrap_or_else(|| args.spec.default_out());
    let launcher = if args.slurm { Launcher::Slurm } else { Launcher::Local(args.jobs.map(NonZero::get)) };
    let redo = Redo { changed: args.redo_changed, variants: args.redo };
    match compare::run(&args.spec.draft()?, &title, &out, launcher, &redo, stop_at_signals)? {
        Outcome::Submitted(job) => println!("job {job} will write {}", out.join("report.html").display()),
        Outcome::Trained { table, faults } => {
            table.inspect(|table| print_table(table, &out));
            ensure!(faults.is_empty(), Failed(faults.join("\n")));
        }
    }
    Ok(())
}

pub fn print_table(table: &str, out: &Path) {
    println!("{table}\n\nreport: {}", out.join("report.html").display());
}
