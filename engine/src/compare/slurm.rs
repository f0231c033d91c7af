//! Hands a comparison's missing runs to Slurm: a job array for each stage, and then a job that writes the report.
//!
//! The scripts are fixed, and all that a user wrote reaches Slurm as arguments.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::device::Request;
use crate::spec::Spec;
use anyhow::{Context, Result, bail, ensure};
use ganzoo_core::files;
use ganzoo_records::Status;
use ganzoo_records::plan::Plan;
use serde_json::Value;

use super::data_cache::DataCache;
use super::options::{Slurm, TimeLimit};
use super::tasks::{self, Stage, Task};
use crate::failure::Failed;
use crate::run::memory;

/// The cores that a large model asks for, unless the spec says.
const CPUS: usize = 4;
/// An array's runs are the arguments of one command.
const MAX_ARRAY: usize = 1000;
const REPORT_MINUTES: u64 = 15;
/// The ids of the last submission, one on each line.
const JOBS: &str = "slurm/jobs";

impl Slurm {
    pub(super) fn threads(&self) -> usize {
        self.cpus.unwrap_or(CPUS)
    }

    /// A run that is given a GPU must not fall back to the CPU in silence.
    pub(super) fn insist_on_gpu(&self, spec: &mut Spec) {
        if self.gpus == Some(1) && spec.device.eq_ignore_ascii_case("auto") {
            spec.device = "cuda".into();
        }
    }

    /// Submits what is missing. Returns the id of the report's job.
    pub(super) fn submit(&self, plan: &Plan, out: &Path) -> Result<String> {
        let stages = Stage::ALL.map(|stage| stage.missing(plan, out));
        fs::create_dir_all(out.join("slurm"))?;
        files::save(&out.join("slurm/task.sh"), include_str!("task.sh"))?;
        files::save(&out.join("slurm/report.sh"), include_str!("report.sh"))?;

        let (mut jobs, mut earlier) = (Vec::new(), Vec::new());
        let array_size = self.array_size.unwrap_or_else(allowed_array_size);
        for tasks in stages.iter().filter(|tasks| !tasks.is_empty()) {
            let first = jobs.len();
            for chunk in tasks.chunks(array_size) {
                let mut options = self.resources(chunk);
                options.extend([format!("--array=0-{}", chunk.len() - 1), "--output=slurm/%A_%a.log".into()]);
                let places: Vec<&Path> = chunk.iter().map(|task| task.place.as_path()).collect();
                self.sbatch(out, &earlier, &options, "slurm/task.sh", &places, &mut jobs)?;
                note!("submitted {} runs as job array {}", chunk.len(), jobs[jobs.len() - 1]);
            }
            earlier = jobs[first..].to_vec();
        }
        let mut options = match &self.report_partition {
            Some(partition) => vec![format!("--partition={partition}")],
            None => self.place(&Stage::Reported.tasks(plan, out)),
        };
        options.extend([format!("--time={REPORT_MINUTES}"), "--output=slurm/%j-report.log".into()]);
        self.sbatch(out, &earlier, &options, "slurm/report.sh", &[], &mut jobs)?;
        Ok(jobs.pop().unwrap_or_default())
    }

    /// The partition of these tasks, and their GPU.
    fn place(&self, tasks: &[Task]) -> Vec<String> {
        let names_cuda =
            specs(tasks).any(|spec| spec["device"].as_str().is_some_and(|it| it.to_lowercase().starts_with("cuda")));
        let gpu = self.gpus.map_or(names_cuda, |count| count > 0).then(|| "--gres=gpu:1".into());
        self.partition.iter().map(|partition| format!("--partition={partition}")).chain(gpu).collect()
    }

    fn resources(&self, tasks: &[Task]) -> Vec<String> {
        let threads = specs(tasks).filter_map(|spec| spec["speed"]["threads"].as_u64()).max().unwrap_or(1) as usize;
        let mut options = self.place(tasks);
        options.push(format!("--cpus-per-task={}", threads.max(self.cpus.unwrap_or(1))));
        options.extend(self.time.as_ref().map(|limit| match limit {
            TimeLimit::Minutes(minutes) => format!("--time={minutes}"),
            TimeLimit::Text(text) => format!("--time={text}"),
        }));
        options
    }

    /// Submits a script to run after the jobs `earlier`, however they end, and adds its id to `jobs`.
    fn sbatch(
        &self,
        out: &Path,
        earlier: &[String],
        options: &[String],
        script: &str,
        arguments: &[&Path],
        jobs: &mut Vec<String>,
    ) -> Result<()> {
        let mut command = Command::new("sbatch");
        command.current_dir(out).args(["--parsable", "--job-name=ganzoo", "--requeue", "--open-mode=append"]);
        command.args((!earlier.is_empty()).then(|| format!("--dependency=afterany:{}", earlier.join(":"))));
        command.args(options).args(&self.options).arg(script).arg(env::current_exe()?).args(arguments);
        // On a cluster of several, the id is followed by the cluster's name.
        let answer = output_of(&mut command)?;
        jobs.push(answer.trim().split(';').next().unwrap_or_default().into());
        files::save(&out.join(JOBS), jobs.join("\n"))
    }
}

fn specs<'a>(tasks: &'a [Task]) -> impl Iterator<Item = &'a Value> {
    tasks.iter().flat_map(|task| &task.variant.candidates).map(|candidate| &candidate.spec)
}

/// The largest array that the cluster takes. `MaxArraySize` bounds an index, and `max_array_tasks` their count.
fn allowed_array_size() -> usize {
    // Some sites keep their settings from users.
    let settings = output_of(Command::new("scontrol").args(["show", "config"])).unwrap_or_default();
    let words: Vec<&str> = settings.split([' ', '\n', '=', ',']).filter(|word| !word.is_empty()).collect();
    let limits = words.windows(2).filter(|pair| ["MaxArraySize", "max_array_tasks"].contains(&pair[0]));
    limits.filter_map(|pair| pair[1].parse().ok()).fold(MAX_ARRAY, usize::min).max(1)
}

/// Refuses while jobs of an earlier submission may still write in the folder.
pub fn check_idle(out: &Path) -> Result<()> {
    let Ok(submitted) = fs::read_to_string(out.join(JOBS)) else { return Ok(()) };
    let queue = output_of(Command::new("squeue").args(["--noheader", "--all", "--format=%F"])).with_context(|| {
        format!("cannot tell if Slurm is still at work; if not, remove {}", out.join(JOBS).display())
    })?;
    let live: Vec<&str> = submitted.lines().filter(|job| queue.lines().any(|other| other.trim() == *job)).collect();
    ensure!(live.is_empty(), "Slurm is still at work on {}; wait, or `scancel {}`", out.display(), live.join(" "));
    Ok(fs::remove_file(out.join(JOBS))?)
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot start Slurm's `{name}`"))?;
    ensure!(output.status.success(), "`{name}` refused: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Trains the one run at `place`, from its last checkpoint if it has one.
pub fn run_task(out: &Path, place: &Path) -> Result<()> {
    let plan = Plan::read(out)?;
    let task =
        Stage::ALL.into_iter().find_map(|stage| stage.tasks(&plan, out).into_iter().find(|task| task.place == *place));
    let task = task.with_context(|| format!("the plan has no run at {}", place.display()))?;
    let Some(spec) = task.spec()? else { bail!(Failed(format!("`{}` has unfinished tuning runs", task.variant.name))) };
    let step = task.summary(out).map_or(0, |summary| summary.step);
    note!("training {} from step {step}", place.display());

    let data_cache = DataCache::default();
    let (data, info) = data_cache.get(&spec.data)?;
    let device = Request::of(&spec, &info)?.choose()?;
    memory::needed(&spec, &data, &info, device.is_cuda())?;
    let summary = tasks::train(&out.join(place), &spec, &data_cache, device, &|_, _| {})?;
    let outcome = summary.message.unwrap_or_else(|| format!("{} at step {}", summary.status, summary.step));
    ensure!(matches!(summary.status, Status::Ok | Status::Diverged), Failed(outcome));
    note!("{outcome}");
    Ok(())
}
