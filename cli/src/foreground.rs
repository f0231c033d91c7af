//! One run, while its user waits.

use anyhow::Result;
use ganzoo_core::notes::Progress;
use ganzoo_engine::failure::Failed;
use ganzoo_engine::run::Job;
use ganzoo_records::{Status, Summary};

use crate::signals::stop_at_signals;

/// Runs a job with a progress bar, and prints how it ended.
pub fn train(job: Job) -> Result<()> {
    let (spec, folder) = (&job.spec, job.folder.path().display());
    let device = ganzoo_engine::device::name(job.device);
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
            for found in &summary.convergence {
                let (r_hat, size) = (found.median_r_hat, found.median_effective_size);
                println!("{}: R̂ {r_hat:.2}, effective sample size {size:.0} ({})", found.of, found.reading());
            }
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
