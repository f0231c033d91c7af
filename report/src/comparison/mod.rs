//! The reports of a comparison.

mod csv;
mod findings;
mod latex;
mod overview;
mod page;
mod plain;
mod ranking;
mod table;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use self::overview::Overview;
use self::ranking::Group;
use self::table::Table;
use crate::folder::Run;
use crate::plan::{Budget, Plan, Search, Variant};
use crate::{Status, output, text};

/// The files that hold a comparison's tables.
const FILES: [&str; 4] = ["results.csv", "summary.csv", "summary.md", "summary.tex"];

/// Writes the tables, the plots and `report.html` in a comparison folder, from the runs as they stand.
/// Returns the table for a terminal.
pub fn write_comparison(folder: &Path) -> Result<String> {
    let plan = Plan::read(folder)?;
    let entries = plan.variants.iter().enumerate().map(|(index, variant)| Entry::read(folder, &plan, variant, index));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    for (_, run) in entries.iter().flat_map(|entry| &entry.runs).filter(|(_, run)| run.lacks_report()) {
        crate::write_run(&run.folder)?;
    }
    let groups = Group::all(&entries, plan.control.as_deref());
    let tables: Vec<Table> = groups.iter().map(Table::of).collect();
    let overview = Overview::of(&tables);
    let comparison = Comparison { plan: &plan, entries: &entries, groups, tables, overview };

    let contents = [
        csv::results(&comparison)?,
        csv::summary(&comparison)?,
        plain::markdown(&comparison).into(),
        latex::tables(&comparison).into(),
    ];
    FILES.iter().zip(contents).try_for_each(|(name, contents)| output::save(folder, name, contents))?;
    page::write(folder, &comparison)?;
    Ok(plain::terminal(&comparison))
}

/// A variant with its runs.
struct Entry<'a> {
    variant: &'a Variant,
    /// Its place in the plan.
    index: usize,
    /// Its place in the palette, which is the same for a method on every data set.
    colour: usize,
    runs: Vec<(u64, Run)>,
    search: Option<Search>,
}

impl<'a> Entry<'a> {
    fn read(folder: &Path, plan: &Plan, variant: &'a Variant, index: usize) -> Result<Self> {
        let runs = plan.seeds.iter().map(|&seed| {
            let folder = folder.join(variant.run_folder(seed));
            Ok((seed, if folder.join("summary.json").exists() { Run::read(&folder)? } else { Run::unstarted(&folder) }))
        });
        let search = plan.tuning.as_ref().and_then(|tuning| tuning.choose(folder, variant));
        let mut seen = BTreeSet::new();
        let mut methods = plan.variants.iter().map(|other| &other.method).filter(|method| seen.insert(*method));
        let colour = methods.position(|method| *method == variant.method).unwrap_or(index);
        Ok(Self { variant, index, colour, runs: runs.collect::<Result<_>>()?, search })
    }

    /// The generator steps that each of its runs is given.
    fn steps(&self) -> Option<u64> {
        self.spec()["train"]["steps"].as_u64()
    }

    /// The spec of its reported runs.
    fn spec(&self) -> &serde_json::Value {
        let chosen = self.variant.candidates.get(self.search.as_ref().map_or(0, |search| search.chosen));
        chosen.map_or(&serde_json::Value::Null, |candidate| &candidate.spec)
    }
}

struct Comparison<'a> {
    plan: &'a Plan,
    entries: &'a [Entry<'a>],
    groups: Vec<Group<'a>>,
    /// One for each group.
    tables: Vec<Table>,
    overview: Option<Overview>,
}

impl Comparison<'_> {
    /// What was run, in a few phrases.
    fn facts(&self) -> Vec<String> {
        self.facts_of(&Vec::from_iter(self.entries))
    }

    /// The same, for the variants of one table.
    fn facts_of_group(&self, group: &Group) -> Vec<String> {
        self.facts_of(&group.rows.iter().map(|row| row.entry).collect::<Vec<_>>())
    }

    fn facts_of(&self, entries: &[&Entry]) -> Vec<String> {
        let datasets: BTreeSet<&str> = entries.iter().map(|entry| entry.variant.dataset.as_str()).collect();
        let methods: BTreeSet<&str> = entries.iter().map(|entry| entry.variant.method.as_str()).collect();
        let mut sizes = vec![text::counted(entries.len(), "variant"), text::counted(self.plan.seeds.len(), "seed")];
        if datasets.len() > 1 && methods.len() * datasets.len() == entries.len() {
            sizes.splice(..1, [text::counted(methods.len(), "variant"), text::counted(datasets.len(), "data set")]);
        }
        let mut facts = vec![sizes.join(" × "), format!("budget: {}", self.budget(entries))];
        let counts: BTreeSet<usize> = entries.iter().map(|entry| entry.variant.candidates.len()).collect();
        if let (Some(tuning), Some(least), Some(&most)) = (&self.plan.tuning, counts.first(), counts.last()) {
            let from = if counts.len() > 1 { format!("{least} to ") } else { String::new() };
            let (settings, seeds) = (text::counted(most, "setting"), text::counted(tuning.seeds.len(), "other seed"));
            facts.push(format!("each tuned over {from}{settings} on {seeds}"));
        }
        facts
    }

    fn budget(&self, entries: &[&Entry]) -> String {
        let lengths: BTreeSet<_> = entries.iter().map(|entry| entry.steps()).collect();
        let shared = lengths.first().copied().flatten().filter(|_| lengths.len() == 1);
        let is_even = |group: &Group| group.rows.iter().all(|row| row.entry.steps() == group.rows[0].entry.steps());
        match self.plan.budget.or(shared.map(Budget::Steps)) {
            Some(Budget::Steps(steps)) => format!("{} generator steps", text::grouped(steps)),
            Some(Budget::CriticUpdates(updates)) => format!("{} critic updates", text::grouped(updates)),
            Some(Budget::Seconds(seconds)) => format!("about {} of training", text::duration(seconds)),
            None if self.groups.iter().all(is_even) => "the same generator steps within each table".into(),
            None => "not equal, since each variant has its own number of generator steps".into(),
        }
    }

    /// Why there are several tables, unless the user asked for several data sets.
    fn why_apart(&self) -> Option<&'static str> {
        let datasets: BTreeSet<&str> = self.entries.iter().map(|entry| entry.variant.dataset.as_str()).collect();
        (self.groups.len() > datasets.len())
            .then_some("These variants differ in their data or in how they were scored, so they are ranked apart.")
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
