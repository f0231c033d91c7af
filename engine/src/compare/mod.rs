//! Comparisons.
//!
//! A spec's `compare` block is expanded into a design, which is resolved into a plan. The plan is stored in the output
//! folder, where this process, Slurm's tasks and the report all read it.

mod candidates;
mod change;
mod criteria;
mod data_cache;
mod design;
mod fairness;
mod local;
mod names;
mod options;
mod pilot;
mod placement;
mod planning;
mod pool;
mod slurm;
mod stale;
mod tasks;
mod work;
mod worker;

use std::fs::{self, File};
use std::path::Path;

use crate::memory::{Room, unused};
use crate::spec::Draft;
use anyhow::{Result, ensure};
use ganzoo_core::files;
use ganzoo_core::interrupt;
use ganzoo_records::plan::{self, Budget, Plan};
pub use options::Compare;
pub use slurm::run_task;
pub use stale::Redo;
pub use worker::serve;

use self::data_cache::DataCache;
use self::design::Design;
use self::placement::Placement;
use self::planning::Planner;
use self::pool::Pool;
use self::tasks::Stage;
use crate::run::{lock_folder, memory};
use crate::spec::Spec;

const MAX_FAILURES_LISTED: usize = 10;

/// Where a comparison's runs are trained.
#[derive(Clone, Copy)]
pub enum Launcher {
    /// On this machine, this many at a time.
    Local(Option<usize>),
    Slurm,
}

/// How a comparison stands when [`run`] returns.
pub enum Outcome {
    /// Its `table` is written, unless `faults` says why not. They also tell of runs that failed or stopped.
    Trained { table: Option<String>, faults: Vec<String> },
    /// The Slurm job of this id will write the report.
    Submitted(String),
}

/// Reports every fault of a comparison, or gives the name and the resolved spec of each setting of each variant.
pub fn check(draft: &Draft) -> Result<Vec<(String, Spec)>> {
    let mut named = Vec::new();
    let (design, data_cache) = (Design::of(draft)?, DataCache::default());
    let planner = Planner::new(&design, &data_cache)?;
    for ((variant, candidates), specs) in design.variants.iter().zip(&planner.candidates).zip(&planner.specs) {
        for (candidate, spec) in candidates.iter().zip(specs) {
            let setting =
                if design.tuning_seeds.is_empty() { String::new() } else { format!(", with {}", candidate.name) };
            named.push((format!("{}{setting}", variant.name), spec.clone()));
        }
    }
    // A cluster's nodes have other memory than this machine.
    if draft.get("compare").is_some_and(|block| block.get("slurm").is_none()) {
        match Placement::find(&planner.all_specs(), &data_cache) {
            Ok(placement) => note!("{}", memory::describe(planner.most_memory(&placement)?)),
            Err(error) => note!("note: {error:#}"),
        }
    }
    note!("{} variants, {} runs", design.variants.len(), planner.run_count());
    Ok(named)
}

/// Trains or submits the runs that `out` lacks, and reports on them all. `before_training` is called once there may
/// be work to save.
pub fn run(
    draft: &Draft,
    title: &str,
    out: &Path,
    launcher: Launcher,
    redo: &Redo,
    before_training: impl FnOnce() -> Result<()>,
) -> Result<Outcome> {
    let (design, data_cache) = (Design::of(draft)?, DataCache::default());
    let mut planner = Planner::new(&design, &data_cache)?;
    let cluster = &design.options.slurm;
    let (placement, jobs, threads) = match launcher {
        Launcher::Local(jobs) => {
            let placement = Placement::find(&planner.all_specs(), &data_cache)?;
            let jobs = jobs.unwrap_or(placement.default_jobs(&planner.all_specs())).min(planner.run_count());
            let jobs = jobs_that_fit(jobs, planner.most_memory(&placement)?);
            (placement, jobs, (ganzoo_core::threads::cores() / jobs).clamp(1, ganzoo_core::threads::threads()))
        }
        Launcher::Slurm => {
            let reason = "a budget of seconds is timed where `compare` runs, which is not where Slurm would train";
            ensure!(!matches!(design.budget, Some(Budget::Seconds(_))), "{reason}; use `steps` or `critic_updates`");
            (Placement::default(), 0, cluster.threads())
        }
    };

    planner.fetch_weights()?;
    let _lock = claim(out)?;
    slurm::check_idle(out)?;
    let new = planner.inherit(earlier_plan(out)?, out)?;
    planner.share_threads(threads)?;
    before_training()?;
    let pool = Pool { jobs, placement, data_cache: &data_cache };
    if let Some(Budget::Seconds(seconds)) = design.budget {
        pilot::set_steps(&mut planner, &new, seconds, &pool)?;
    }
    if let Launcher::Slurm = launcher {
        planner.specs.iter_mut().flatten().for_each(|spec| cluster.insist_on_gpu(spec));
    }
    let plan = planner.plan(title)?;
    redo.make_way(&plan, out, &data_cache)?;
    files::save(&out.join(plan::FILE), serde_json::to_string_pretty(&plan)? + "\n")?;

    if Stage::ALL.iter().all(|stage| stage.missing(&plan, out).is_empty()) {
        note!("every run is already done; `--redo VARIANT` trains one again");
        return Ok(Outcome::Trained { table: Some(ganzoo_report::write_comparison(out)?), faults: Vec::new() });
    }
    // Each run's page links to this one.
    ganzoo_report::write_comparison(out)?;
    match launcher {
        Launcher::Local(_) => train_here(&plan, out, &pool),
        Launcher::Slurm => cluster.submit(&plan, out).map(Outcome::Submitted),
    }
}

/// As many of `jobs` runs as there is room for, if each takes this many `bytes`.
fn jobs_that_fit(jobs: usize, bytes: u64) -> usize {
    let fitting = (Room::find().bytes.min(unused()) / bytes.max(1)).clamp(1, jobs as u64) as usize;
    if fitting < jobs {
        note!("memory holds {fitting} of {jobs} runs at a time");
    }
    fitting
}

/// The folder's plan, unless it has none or a damaged one, which the spec and the runs can stand in for.
fn earlier_plan(out: &Path) -> Result<Option<Plan>> {
    match Plan::read(out) {
        Err(error) if error.is::<ganzoo_records::FromNewerRelease>() => Err(error),
        plan => Ok(plan.ok()),
    }
}

/// Locks a folder that is new, empty or a comparison's.
fn claim(out: &Path) -> Result<File> {
    let is_ours = |name: &str| name == ".lock" || name.starts_with(files::PARTIAL_PREFIX);
    let mut entries = fs::read_dir(out).into_iter().flatten().flatten();
    let is_vacant = entries.all(|entry| is_ours(&entry.file_name().to_string_lossy()));
    ensure!(
        is_vacant || out.join(plan::FILE).exists() || [".lock", "summary.tex"].iter().all(|it| out.join(it).exists()),
        "{} is not empty, and holds no comparison; choose another --out",
        out.display()
    );
    lock_folder(out)
}

fn train_here(plan: &Plan, out: &Path, pool: &Pool) -> Result<Outcome> {
    let mut failures = Vec::new();
    for stage in Stage::ALL {
        if !interrupt::requested() {
            failures.extend(local::train(stage, plan, out, pool)?);
        }
    }
    let mut faults: Vec<String> = failures.iter().take(MAX_FAILURES_LISTED).map(|line| format!("  {line}")).collect();
    if !failures.is_empty() {
        faults.insert(0, format!("{} of the runs failed; the same command tries them again", failures.len()));
    }
    if interrupt::requested() && !Stage::Reported.missing(plan, out).is_empty() {
        faults.push("stopped, with a checkpoint of each run under way; the same command continues".into());
    }
    let table = ganzoo_report::write_comparison(out).map_err(|error| faults.push(format!("{error:#}"))).ok();
    Ok(Outcome::Trained { table, faults })
}
