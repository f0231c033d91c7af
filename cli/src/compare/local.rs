//! Trains a comparison's missing runs on this machine.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use ganzoo_core::spec::Spec;
use ganzoo_core::train::{CriticModel, GeneratorModel, class_count};
use ganzoo_report::plan::Plan;
use ganzoo_report::{Status, Summary};

use super::library::Library;
use super::pool::Pool;
use super::tasks::{self, Stage};
use crate::progress::Progress;

/// A step costs about this many multiplications before any of the model's own.
const OVERHEAD: f64 = 1e7;

/// Trains what is missing of one stage. Returns a line for each run that failed.
pub fn train(stage: Stage, plan: &Plan, out: &Path, library: &Library, pool: &Pool) -> Result<Vec<String>> {
    let mut queue = Vec::new();
    for task in stage.missing(plan, out) {
        if let Some(spec) = task.spec()? {
            queue.push((cost(&spec, library)?, task, spec));
        }
    }
    if queue.is_empty() {
        return Ok(Vec::new());
    }
    // With the longest first, no core is left with a long run when the others have finished.
    queue.sort_by_key(|(cost, ..)| Reverse(*cost));
    let (tasks, specs): (Vec<_>, Vec<_>) = queue.into_iter().map(|(_, task, spec)| (task, spec)).unzip();
    let kind = if stage == Stage::Tuning { "tuning runs" } else { "runs" };
    let (all, at_once) = (stage.tasks(plan, out).len(), pool.jobs.min(tasks.len()));
    note!("training {} of {all} {kind}, {at_once} at a time, in {}", tasks.len(), out.display());

    let reached: Vec<AtomicU64> = tasks.iter().map(|task| task.summary(out).map_or(0, |it| it.step).into()).collect();
    let progress = Progress::new(specs.iter().map(|spec| spec.train.steps).sum());
    let work = |index: usize, device| {
        let note = |step, _: &Summary| reached[index].store(step, Ordering::Relaxed);
        let summary = tasks::train(&out.join(&tasks[index].place), &specs[index], library, device, &note);
        reached[index].store(specs[index].train.steps, Ordering::Relaxed);
        summary
    };
    let results = pool.run(&specs, work, |done| {
        progress.say(format!("{done} of {} {kind} done", tasks.len()));
        progress.reach(reached.iter().map(|step| step.load(Ordering::Relaxed)).sum());
    })?;

    let failures = results.into_iter().filter_map(|(index, result)| {
        let reason = match result {
            Ok(summary) => summary.message.filter(|_| summary.status == Status::Failed)?,
            Err(error) => crate::failure::describe(&error),
        };
        Some(format!("{}: {reason}", tasks[index].place.display()))
    });
    Ok(failures.collect())
}

/// A rough count of a run's multiplications, in millions.
fn cost(spec: &Spec, library: &Library) -> Result<u64> {
    let info = library.get(&spec.data)?.1;
    let classes = class_count(spec, &info.classes);
    let weights = GeneratorModel::new(spec, info.shape, classes)?.layout.weight_count()
        + CriticModel::new(spec, info.shape, classes)?.layout.weight_count();
    let pass = weights as f64 * (spec.train.batch * spec.chains.generator * spec.chains.critic) as f64;
    Ok(((OVERHEAD + pass) * (spec.train.steps * (spec.train.critic_steps + 1)) as f64 / 1e6) as u64)
}
