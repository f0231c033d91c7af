//! The runs of a plan.

use std::path::{Path, PathBuf};

use crate::spec::Spec;
use anyhow::Result;
use ganzoo_core::files;
use ganzoo_core::tch::Device;
use ganzoo_records::Status;
use ganzoo_records::Summary;
use ganzoo_records::plan::{Candidate, Plan, Variant};

use super::data_cache::DataCache;
use crate::failure::{self, catching};
use crate::run::{Job, RunFolder};

/// Tuning runs come first, since they choose the settings of the reported ones.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Tuning,
    Reported,
}

/// One run.
pub struct Task<'a> {
    pub variant: &'a Variant,
    pub seed: u64,
    /// Within the comparison's folder.
    pub place: PathBuf,
    /// A reported run has none until its variant is tuned.
    pub candidate: Option<&'a Candidate>,
}

/// The keys that differ between two specs, leaving out those that do not bear on a score.
pub fn changed_keys(before: &Spec, after: &Spec) -> Vec<String> {
    let harmless = ["device", "speed.threads", "train.checkpoint_every", "train.log_every"];
    let harmless = [&harmless[..], &["data.path", "data.labels", "eval.features.path"]].concat();
    before.differences(after).into_iter().filter(|key| !harmless.contains(&key.as_str())).collect()
}

impl Stage {
    pub const ALL: [Stage; 2] = [Stage::Tuning, Stage::Reported];

    /// Every run of this stage, done or not.
    pub fn tasks<'a>(self, plan: &'a Plan, out: &Path) -> Vec<Task<'a>> {
        let mut tasks = Vec::new();
        for variant in &plan.variants {
            if self == Stage::Reported {
                let chosen = plan.tuning.as_ref().map_or(Some(0), |it| Some(it.choose(out, variant)?.chosen));
                let candidate = chosen.and_then(|chosen| variant.candidates.get(chosen));
                tasks.extend(plan.seeds.iter().map(|&seed| Task {
                    variant,
                    seed,
                    place: variant.run_folder(seed),
                    candidate,
                }));
                continue;
            }
            for candidate in &variant.candidates {
                for &seed in plan.tuning.iter().flat_map(|tuning| &tuning.seeds) {
                    let place = variant.tuning_folder(candidate, seed);
                    tasks.push(Task { variant, seed, place, candidate: Some(candidate) });
                }
            }
        }
        tasks
    }

    /// Those that have not ended. A failed run is tried again, since the cause may have gone; a diverged one is not.
    pub fn missing<'a>(self, plan: &'a Plan, out: &Path) -> Vec<Task<'a>> {
        let has_ended =
            |task: &Task| task.summary(out).is_some_and(|it| matches!(it.status, Status::Ok | Status::Diverged));
        self.tasks(plan, out).into_iter().filter(|task| !has_ended(task)).collect()
    }
}

impl Task<'_> {
    pub fn summary(&self, out: &Path) -> Option<Summary> {
        Summary::read(&out.join(&self.place)).ok()
    }

    pub fn spec(&self) -> Result<Option<Spec>> {
        let spec = self.candidate.map(|candidate| Spec::from_stored(candidate.spec.clone())).transpose()?;
        Ok(spec.map(|spec| Spec { seed: self.seed, ..spec }))
    }
}

/// Starts or resumes a run, and records how it ended, whatever went wrong once its folder was ours.
pub fn train(
    path: &Path,
    spec: &Spec,
    data_cache: &DataCache,
    device: Device,
    progress: &dyn Fn(u64, &Summary),
) -> Result<Summary> {
    let (data, info) = data_cache.get(&spec.data)?;
    let job = Job { folder: RunFolder::claim(path)?, spec: spec.clone(), data, info, device, needs_scores: true };
    catching(|| job.run(progress)).or_else(|error| record_failure(path, failure::describe(&error)))
}

/// Marks the run at `path` as failed.
pub fn record_failure(path: &Path, message: String) -> Result<Summary> {
    let before = Summary::read(path).unwrap_or_default();
    let summary = Summary { format: Summary::FORMAT, status: Status::Failed, message: Some(message), ..before };
    files::save(&path.join("summary.json"), serde_json::to_string_pretty(&summary)?)?;
    Ok(summary)
}
