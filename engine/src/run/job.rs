//! A run from its last checkpoint to its end.

use std::time::{Duration, Instant};

use crate::device;
use crate::evaluator::NotFinite;
use crate::spec::Spec;
use crate::train::{CriticModel, Divergence, Gan, Trainer, is_small};
use anyhow::{Result, ensure};
use ganzoo_core::data::{DataInfo, Dataset};
use ganzoo_core::files;
use ganzoo_core::interrupt;
use ganzoo_core::schedule::Step;
use ganzoo_core::tch::Device;
use ganzoo_records::Line;
use ganzoo_records::Status;
use ganzoo_records::Summary;

use super::RunFolder;
use super::journal::Journal;
use super::observer::Observer;
use super::start::Start;
use crate::failure::{self, catching};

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

impl Job {
    /// A run on its own. Its `folder` is claimed only once its device and its memory are certain.
    pub fn alone(spec: Spec, data: Dataset, folder: impl FnOnce() -> Result<RunFolder>) -> Result<Self> {
        let info = data.info()?;
        let device = device::Request::of(&spec, &info)?.choose()?;
        CriticModel::fetch(&spec, &data)?;
        super::memory::needed(&spec, &data, &info, device.is_cuda())?;
        Ok(Self { folder: folder()?, spec, data, info, device, needs_scores: false })
    }

    /// Starts or resumes the run, and trains until it ends or a signal stops it. `progress` hears of each step, with the
    /// summary as it stands.
    ///
    /// A run that stops, diverges or fails says so in its summary. An error means that it never started.
    pub fn run(&self, progress: &dyn Fn(u64, &Summary)) -> Result<Summary> {
        let Start { gan, seconds, taken } = self.restore()?;
        let finished =
            Summary::read(self.folder.path()).ok().filter(|it| it.status == Status::Ok && it.step == gan.step);
        if let Some(summary) = finished.filter(|_| gan.step == self.spec.train.steps) {
            // A kill may have come between the summary and the report.
            return ganzoo_report::write_run(self.folder.path()).map(|()| summary);
        }
        files::save(&self.folder.spec_path(), self.spec.to_yaml()?)?;
        let mut summary = Summary { started_from: taken, ..self.first_summary(&gan, seconds)? };
        ganzoo_core::threads::use_threads(summary.threads);
        if let Err(error) = catching(|| self.train(gan, &mut summary, progress)) {
            let has_diverged = error.is::<Divergence>() || error.is::<NotFinite>();
            summary.status = if has_diverged { Status::Diverged } else { Status::Failed };
            summary.message = Some(failure::describe(&error));
            // The disk may be what failed, and the first error is the one to tell.
            let _ = self.publish(&summary);
        }
        Ok(summary)
    }

    fn train(&self, gan: Gan, summary: &mut Summary, progress: &dyn Fn(u64, &Summary)) -> Result<()> {
        let (folder, spec) = (&self.folder, &self.spec);
        folder.rewind(gan.step)?;
        let Some(observer) = interrupt::unless_requested(|| self.observer(summary)).transpose()? else {
            folder.save(&gan.checkpoint(summary.seconds))?;
            summary.status = Status::Stopped;
            return self.publish(summary);
        };
        let mut journal = Journal::open(folder.path(), gan.step, self.is_due(&spec.eval.every, gan.step))?;
        summary.take_scores(&journal.last_scored.take().unwrap_or_default());
        self.save_summary(summary)?;

        let mut trainer = Trainer::new(gan, &self.data)?;
        if let Some(obstacle) = trainer.obstacle().filter(|_| spec.speed.graphs == Some(true)) {
            note!("note: `speed.graphs` has no effect, since {obstacle}");
        }
        let (mut training_since, mut saved_at) = (Instant::now(), Instant::now());
        let mut unfinished = journal.unfinished.take();
        while summary.status == Status::Running && (trainer.gan.step < spec.train.steps || unfinished.is_some()) {
            if unfinished.is_none() {
                trainer.step();
            }
            let step = trainer.gan.step;
            let due = |every: &Step| self.is_due(every, step);
            let mut stopping = interrupt::requested() && step < spec.train.steps;
            let saving = due(&spec.train.checkpoint_every) || saved_at.elapsed() > CHECKPOINT_AT_LEAST_EVERY;
            if stopping || saving || due(&spec.train.log_every) || due(&spec.eval.every) {
                summary.seconds += training_since.elapsed().as_secs_f64();
                let mut line = unfinished.take().map_or_else(|| self.line(&mut trainer, summary), Ok)?;
                if due(&spec.eval.every) {
                    let evaluated = interrupt::unless_requested(|| observer.observe(folder, &mut trainer, &line));
                    match evaluated.transpose()? {
                        Some(evaluated) => {
                            summary.take_scores(&evaluated);
                            line = evaluated;
                        }
                        None => stopping = true,
                    }
                }
                journal.write(line)?;
                if stopping || saving {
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
            summary.convergence = super::convergence::measure(&trainer.gan, &self.data);
            summary.status = Status::Ok;
        }
        self.publish(summary)
    }

    fn is_due(&self, every: &Step, step: u64) -> bool {
        step.is_multiple_of(every.get()) || step == self.spec.train.steps
    }

    /// Readies the run's evaluation, and notes in `summary` how it is scored.
    fn observer(&self, summary: &mut Summary) -> Result<Observer> {
        let observer = Observer::new(&self.folder, &self.spec, &self.data, &self.info.units, self.device)?;
        if let Some(reason) = &observer.unscored {
            ensure!(!self.needs_scores, "{reason}");
            note!("{reason}");
        }
        (summary.protocol, summary.directions) = (observer.protocol(), observer.directions(&self.spec));
        (summary.floor, summary.unscored) = (observer.floor()?, observer.unscored.clone());
        Ok(observer)
    }

    /// The log's line for the step just taken, to which `summary` is brought too.
    fn line(&self, trainer: &mut Trainer, summary: &mut Summary) -> Result<Line> {
        // This waits for the device, and fails before a diverged state can replace a good checkpoint.
        let (waiting_since, train) = (Instant::now(), trainer.take_logs()?);
        summary.seconds += waiting_since.elapsed().as_secs_f64();
        let (step, critic_updates) = (trainer.gan.step, trainer.gan.step * self.spec.critic_updates_per_step());
        (summary.step, summary.critic_updates) = (step, critic_updates);
        let epochs = critic_updates as f64 * self.spec.train.batch as f64 / self.info.count as f64;
        Ok(Line { step, critic_updates, epochs, seconds: summary.seconds, train, ..Line::default() })
    }

    fn first_summary(&self, gan: &Gan, seconds: f64) -> Result<Summary> {
        let weights = [("generator", &gan.model.layout), ("critic", &gan.critic_model.layout)];
        Ok(Summary {
            format: Summary::FORMAT,
            step: gan.step,
            steps: self.spec.train.steps,
            critic_updates: gan.step * self.spec.critic_updates_per_step(),
            seconds,
            device: device::name(self.device),
            threads: self.spec.speed.threads.unwrap_or(if is_small(&self.spec, &self.info)? {
                1
            } else {
                ganzoo_core::threads::threads()
            }),
            weights: weights.map(|(name, layout)| (name.into(), layout.weight_count() as u64)).into(),
            data: format!("{} {}", self.info.count, self.info.shape),
            fingerprint: self.info.fingerprint.clone(),
            folder: self.folder.path().canonicalize().ok().filter(|path| path.to_str().is_some()),
            shares: self.spec.shares.clone(),
            ..Summary::default()
        })
    }

    fn save_summary(&self, summary: &Summary) -> Result<()> {
        files::save(&self.folder.path().join("summary.json"), serde_json::to_string_pretty(summary)? + "\n")
    }

    fn publish(&self, summary: &Summary) -> Result<()> {
        self.save_summary(summary)?;
        ganzoo_report::write_run(self.folder.path())
    }
}
