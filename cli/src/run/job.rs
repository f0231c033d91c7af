//! A run from its last checkpoint to its end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use ganzoo_core::data::{DataInfo, Dataset};
use ganzoo_core::schedule::Step;
use ganzoo_core::spec::Spec;
use ganzoo_core::tch::Device;
use ganzoo_core::train::{Divergence, Gan, Trainer};
use ganzoo_core::{device, files};
use ganzoo_report::{Line, Status, Summary};

use super::RunFolder;
use super::journal::Journal;
use super::observer::Observer;
use crate::failure::catching;

/// The most work that a kill can lose, whatever `train.checkpoint_every` is.
const CHECKPOINT_AT_LEAST_EVERY: Duration = Duration::from_secs(300);

/// A run, with all that it needs.
pub struct Job {
    /// Locked for writing.
    pub folder: RunFolder,
    pub spec: Spec,
    pub data: Dataset,
    pub info: DataInfo,
    pub device: Device,
    /// Whether it fails, where it would otherwise train on without its scores.
    pub needs_scores: bool,
}

/// Refuses a change to anything that shaped the run so far.
pub fn check_continues(before: &Spec, after: &Spec) -> Result<()> {
    let free = ["train.steps", "train.checkpoint_every", "train.log_every", "eval.every", "device"];
    // Where the samples are may change, since their fingerprint is compared.
    let free = [&free[..], &["data.path", "data.labels", "data.mirror"]].concat();
    let mut changed = before.differences(after);
    changed.retain(|key| !free.contains(&key.as_str()) && !key.starts_with("speed."));
    ensure!(
        changed.is_empty(),
        "a run cannot be resumed with other settings, and these have changed: {}",
        changed.join(", ")
    );
    Ok(())
}

impl Job {
    /// Starts or resumes the run, and trains until it ends or `stop` is set. `progress` hears of each step, with the
    /// summary as it stands.
    ///
    /// A run that stops, diverges or fails says so in its summary. An error means that it never started.
    pub fn run(&self, stop: &AtomicBool, progress: &dyn Fn(u64, &Summary)) -> Result<Summary> {
        let (gan, seconds) = self.restore()?;
        let finished =
            Summary::read(self.folder.path()).ok().filter(|it| it.status == Status::Ok && it.step == gan.step);
        if let Some(summary) = finished.filter(|_| gan.step == self.spec.train.steps) {
            // A kill may have come between the summary and the report.
            return ganzoo_report::write_run(self.folder.path()).map(|()| summary);
        }
        files::save(&self.folder.spec_path(), self.spec.to_yaml()?)?;
        let mut summary = self.first_summary(&gan, seconds);
        device::use_threads(summary.threads);
        if let Err(error) = catching(|| self.train(gan, &mut summary, stop, progress)) {
            summary.status = if error.is::<Divergence>() { Status::Diverged } else { Status::Failed };
            summary.message = Some(format!("{error:#}"));
            // The disk may be what failed, and the first error is the one to tell.
            let _ = self.publish(&summary);
        }
        Ok(summary)
    }

    fn train(
        &self,
        gan: Gan,
        summary: &mut Summary,
        stop: &AtomicBool,
        progress: &dyn Fn(u64, &Summary),
    ) -> Result<()> {
        let (folder, spec) = (&self.folder, &self.spec);
        folder.rewind(gan.step)?;
        let mut journal = Journal::open(folder.path(), gan.step)?;
        let observer = Observer::new(folder, spec, &self.data, self.device)?;
        (summary.protocol, summary.directions) = (observer.protocol(), observer.directions(spec)?);
        if let Some(reason) = &observer.unscored {
            ensure!(!self.needs_scores, "{reason}");
            eprintln!("{reason}");
        }
        (summary.floor, summary.unscored) = (observer.floor()?, observer.unscored.clone());
        summary.take_scores(&journal.last_scored.take().unwrap_or_default());
        self.save_summary(summary)?;

        let mut trainer = Trainer::new(gan, &self.data)?;
        let (mut training_since, mut saved_at) = (Instant::now(), Instant::now());
        while trainer.gan.step < spec.train.steps && summary.status == Status::Running {
            trainer.step();
            let step = trainer.gan.step;
            let due = |every: &Step| step.is_multiple_of(every.get()) || step == spec.train.steps;
            let stopping = stop.load(Ordering::Relaxed) && step < spec.train.steps;
            let saving =
                stopping || due(&spec.train.checkpoint_every) || saved_at.elapsed() > CHECKPOINT_AT_LEAST_EVERY;
            if saving || due(&spec.train.log_every) || due(&spec.eval.every) {
                // This waits for the device, and fails before a diverged state can replace a good checkpoint.
                let train = trainer.take_logs()?;
                summary.seconds += training_since.elapsed().as_secs_f64();
                (summary.step, summary.critic_updates) = (step, step * spec.train.critic_steps);
                let mut line = Line {
                    step,
                    critic_updates: summary.critic_updates,
                    epochs: summary.critic_updates as f64 * spec.train.batch as f64 / self.info.count as f64,
                    seconds: summary.seconds,
                    train,
                    ..Line::default()
                };
                if due(&spec.eval.every) {
                    line.fit = trainer.fit();
                    observer.observe(folder, &trainer.gan, &mut line)?;
                    summary.take_scores(&line);
                }
                journal.write(line)?;
                if saving {
                    journal.sync()?;
                    folder.save(&trainer.gan.checkpoint(summary.seconds))?;
                    self.save_summary(summary)?;
                    saved_at = Instant::now();
                }
                training_since = Instant::now();
            }
            if stopping {
                summary.status = Status::Stopped;
            }
            progress(step, summary);
        }
        if summary.status == Status::Running {
            summary.weight_map = observer.observe_chains(folder, &trainer.gan)?;
            summary.status = Status::Ok;
        }
        self.publish(summary)
    }

    /// The run at its last checkpoint or at step 0, and the time that it has trained for.
    fn restore(&self) -> Result<(Gan, f64)> {
        let mut gan = Gan::new(self.spec.clone(), self.info.clone(), self.device)?;
        let Some(checkpoint) = self.folder.latest_checkpoint()? else { return Ok((gan, 0.0)) };
        let header = &checkpoint.header;
        check_continues(&header.spec, &self.spec)?;
        if header.data.fingerprint != self.info.fingerprint {
            bail!("a run cannot be resumed on other samples, and the contents of `data` have changed");
        }
        ensure!(header.step <= self.spec.train.steps, "the run is already at step {}, past `train.steps`", header.step);
        gan.continue_from(&checkpoint)?;
        Ok((gan, header.seconds))
    }

    fn first_summary(&self, gan: &Gan, seconds: f64) -> Summary {
        let weights = [("generator", &gan.model.layout), ("critic", &gan.critics.model.layout)];
        Summary {
            format: Summary::FORMAT,
            step: gan.step,
            steps: self.spec.train.steps,
            critic_updates: gan.step * self.spec.train.critic_steps,
            seconds,
            device: device::name(self.device),
            threads: self.spec.speed.threads.unwrap_or_else(|| default_threads(gan)),
            weights: weights.map(|(name, layout)| (name.into(), layout.weight_count() as u64)).into(),
            data: format!("{} {}", self.info.count, self.info.shape),
            fingerprint: self.info.fingerprint.clone(),
            ..Summary::default()
        }
    }

    fn save_summary(&self, summary: &Summary) -> Result<()> {
        files::save(&self.folder.path().join("summary.json"), serde_json::to_string_pretty(summary)? + "\n")
    }

    fn publish(&self, summary: &Summary) -> Result<()> {
        self.save_summary(summary)?;
        ganzoo_report::write_run(self.folder.path())
    }
}

/// One thread for a small model, and every core for a large one.
pub fn default_threads(gan: &Gan) -> usize {
    if gan.is_small() { 1 } else { device::cores() }
}
