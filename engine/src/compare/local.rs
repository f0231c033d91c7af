//! Trains a comparison's missing runs on this machine.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::spec::Spec;
use crate::train::weight_count;
use anyhow::Result;
use ganzoo_records::plan::Plan;

use super::data_cache::DataCache;
use super::pool::Pool;
use super::tasks::{Stage, Task};
use super::work::Work;
use ganzoo_core::notes::Progress;

/// A step costs about this many multiplications before any of the model's own.
const OVERHEAD: f64 = 1e7;

/// Trains what is missing of one stage. Returns a line for each run that failed.
pub fn train(stage: Stage, plan: &Plan, out: &Path, pool: &Pool) -> Result<Vec<String>> {
    let mut queue = Vec::new();
    for task in stage.missing(plan, out) {
        if let Some(spec) = task.spec()? {
            queue.push((cost(&spec, pool.data_cache)?, task, spec));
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
    let run = |(task, spec): (&Task, Spec)| Work::Run(spec, out.join(&task.place).into());
    let queue: Vec<Work> = tasks.iter().zip(specs).map(run).collect();
    let reach = |index: usize, step| reached[index].store(step, Ordering::Relaxed);
    let results = pool.run(&queue, reach, |done| {
        progress.say(format!("{done} of {} {kind} done", tasks.len()));
        progress.reach(reached.iter().map(|step| step.load(Ordering::Relaxed)).sum());
    })?;

    let failures = results.into_iter().filter_map(|(index, result)| {
        Some(format!("{}: {}", tasks[index].place.display(), crate::failure::describe(&result.err()?)))
    });
    Ok(failures.collect())
}

/// A rough count of a run's multiplications, in millions.
fn cost(spec: &Spec, data_cache: &DataCache) -> Result<u64> {
    let weights = weight_count(spec, &data_cache.get(&spec.data)?.1)?;
    let pass = weights as f64 * (spec.train.batch * spec.chains.generator * spec.chains.critic) as f64;
    Ok(((OVERHEAD + pass) * (spec.train.steps * (spec.train.critic_steps + 1)) as f64 / 1e6) as u64)
}
