//! The reports of a comparison.

mod files;
mod page;
mod ranking;
mod table;

use std::path::Path;

use anyhow::Result;

use self::ranking::Group;
use self::table::Table;
use crate::folder::Run;
use crate::plan::{Budget, Plan, Trial, Variant};
use crate::{Status, output, text};

/// Writes `results.csv`, `summary.{csv,md,tex}` and `report.html` in a comparison folder, from the runs as they stand.
/// Returns the table for a terminal.
pub fn write_comparison(folder: &Path) -> Result<String> {
    let plan = Plan::read(folder)?;
    let entries = plan.variants.iter().enumerate().map(|(index, variant)| Entry::read(folder, &plan, variant, index));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    for (_, run) in entries.iter().flat_map(|entry| &entry.runs).filter(|(_, run)| run.lacks_report()) {
        crate::write_run(&run.folder)?;
    }
    let groups = Group::all(&entries, plan.rank_by.as_deref());
    let tables: Vec<Table> = groups.iter().map(Table::of).collect();
    let comparison = Comparison { plan: &plan, entries: &entries, groups, tables };

    output::save(folder, "results.csv", files::results(&comparison)?)?;
    output::save(folder, "summary.csv", files::summary(&comparison)?)?;
    output::save(folder, "summary.md", files::markdown(&comparison))?;
    output::save(folder, "summary.tex", files::latex(&comparison))?;
    output::save(folder, "report.html", page::render(&comparison))?;
    Ok(files::terminal(&comparison))
}

/// A variant with its runs.
struct Entry<'a> {
    variant: &'a Variant,
    /// Its place in the plan, which gives its colour.
    index: usize,
    runs: Vec<(u64, Run)>,
    trial: Option<Trial>,
}

impl<'a> Entry<'a> {
    fn read(folder: &Path, plan: &Plan, variant: &'a Variant, index: usize) -> Result<Self> {
        let runs = plan.seeds.iter().map(|&seed| {
            let folder = folder.join(variant.run_folder(seed));
            Ok((seed, if folder.join("summary.json").exists() { Run::read(&folder)? } else { Run::unstarted(&folder) }))
        });
        let trial = plan.tuning.as_ref().and_then(|tuning| tuning.judge(folder, variant));
        Ok(Self { variant, index, runs: runs.collect::<Result<_>>()?, trial })
    }

    /// The generator steps that each of its runs is given.
    fn steps(&self) -> Option<u64> {
        self.spec()["train"]["steps"].as_u64()
    }

    /// The spec of its reported runs.
    fn spec(&self) -> &serde_json::Value {
        let chosen = self.variant.candidates.get(self.trial.as_ref().map_or(0, |trial| trial.chosen));
        chosen.map_or(&serde_json::Value::Null, |candidate| &candidate.spec)
    }
}

struct Comparison<'a> {
    plan: &'a Plan,
    entries: &'a [Entry<'a>],
    groups: Vec<Group<'a>>,
    /// One for each group.
    tables: Vec<Table>,
}

impl Comparison<'_> {
    /// What was run, in a few phrases.
    fn facts(&self) -> Vec<String> {
        let plan = self.plan;
        let mut facts = vec![
            format!("{} × {}", text::counted(plan.variants.len(), "variant"), text::counted(plan.seeds.len(), "seed")),
            format!("budget: {}", self.budget()),
        ];
        if let Some((tuning, variant)) = plan.tuning.as_ref().zip(plan.variants.first()) {
            let settings = text::counted(variant.candidates.len(), "setting");
            facts.push(format!("each tuned over {settings} on {}", text::counted(tuning.seeds.len(), "other seed")));
        }
        facts
    }

    fn budget(&self) -> String {
        let mut steps = self.entries.iter().map(Entry::steps);
        let shared = steps.next().flatten().filter(|first| steps.all(|other| other == Some(*first)));
        match self.plan.budget.or(shared.map(Budget::Steps)) {
            Some(Budget::Steps(steps)) => format!("{} generator steps", text::grouped(steps)),
            Some(Budget::CriticUpdates(updates)) => format!("{} critic updates", text::grouped(updates)),
            Some(Budget::Seconds(seconds)) => format!("about {} of training", text::duration(seconds)),
            None => "not equal, since each variant has its own number of generator steps".into(),
        }
    }

    /// Each run that did not finish, in a line.
    fn lost_runs(&self) -> Vec<String> {
        let runs = self.entries.iter().flat_map(|entry| entry.runs.iter().map(move |(seed, run)| (entry, seed, run)));
        let lost = runs.filter(|(.., run)| matches!(run.summary.status, Status::Diverged | Status::Failed));
        lost.map(|(entry, seed, run)| {
            let reason = run.summary.message.as_deref().and_then(|message| message.lines().next());
            format!("{}, seed {seed}: {}", entry.variant.name, reason.unwrap_or(&run.summary.status.to_string()))
        })
        .collect()
    }
}
