//! Runs: their folders, and the loop around the training step.

pub mod memory;
pub mod pictures;
pub mod stored;

mod folder;
mod health;
mod job;
mod journal;
mod observer;
mod signals;

use anyhow::Result;
pub use folder::{RunFolder, lock_folder};
use ganzoo_report::{Status, Summary};
pub use job::{Job, check_continues};
pub use signals::stop_at_signals;

use crate::failure::Failed;
use crate::progress::Progress;

/// Runs a job with a progress bar, and prints how it ended.
pub fn in_foreground(job: Job) -> Result<()> {
    let (spec, folder) = (&job.spec, job.folder.path().display());
    let device = ganzoo_core::device::name(job.device);
    note!(
        "{} + {} on {} {}, on {device}, in {folder}",
        spec.objective.name(),
        spec.sampler.name(),
        job.info.count,
        job.info.shape
    );

    let progress = Progress::new(spec.train.steps);
    stop_at_signals()?;
    let summary = job.run(&|step, summary| {
        if step == summary.step {
            progress.say(scores(summary).join("  "));
        }
        progress.reach(step);
    })?;
    drop(progress);

    let message = summary.message.as_deref().unwrap_or_default();
    let failure = match summary.status {
        Status::Ok => {
            println!("{} steps in {:.1} s", summary.step, summary.seconds);
            scores(&summary).iter().for_each(|score| println!("{score}"));
            summary.flags.iter().for_each(|flag| println!("warning: {}", flag.explanation()));
            summary.unscored.iter().for_each(|reason| println!("{reason}"));
            println!("report: {}", job.folder.path().join("report.html").display());
            return Ok(());
        }
        Status::Stopped => {
            format!("stopped at step {}, with a checkpoint; continue with `ganzoo resume {folder}`", summary.step)
        }
        _ => format!("{message}\nAny checkpoint in {folder} is from before that, and is whole."),
    };
    Err(Failed(failure).into())
}

fn scores(summary: &Summary) -> Vec<String> {
    summary.scores.iter().map(|(name, &value)| format!("{name}: {}", (value * 1e4).round() / 1e4)).collect()
}
