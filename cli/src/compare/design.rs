//! Expands a spec's `compare` block into a draft for each variant and each setting that tuning tries.

use std::collections::{BTreeMap, BTreeSet};

use ganzoo_core::spec::{Draft, Problem, Problems};
use ganzoo_report::plan::Budget;
use serde_json::{Map, Value};

use super::names;
use super::options::Compare;

/// Variants, times the settings that each is tuned over.
const MAX_SETTINGS: usize = 1000;
const MAX_RUNS: usize = 10_000;
const MAX_NAME_CHARS: usize = 200;
/// Tuning seeds start this far past the spec's seed, clear of any count of reported seeds.
const TUNING_OFFSET: u64 = 1_000_000;

/// A comparison as the user wrote it, free of every fault that shows without the data.
pub struct Design {
    pub base: Draft,
    pub options: Compare,
    pub budget: Option<Budget>,
    pub seeds: Vec<u64>,
    /// Empty without tuning.
    pub tuning_seeds: Vec<u64>,
    /// Each variant's name and candidates.
    pub variants: Vec<(String, Vec<(String, Draft)>)>,
}

/// Named overrides: each is a dotted key, its value, and the dotted path at which that was written.
struct Change<'a> {
    name: String,
    written_at: String,
    settings: Vec<(&'a str, &'a Value, String)>,
}

impl Design {
    pub fn of(base: &Draft) -> Result<Self, Problems> {
        if base.get("compare").is_none() {
            let advice = "is missing; add a block such as `compare: {seeds: 5, grid: {objective: [a, b]}}`";
            return Err(Problems(vec![base.problem("compare", advice)]));
        }
        let options: Compare = base.block("compare")?;
        let first_seed = base.get("seed").and_then(|_| base.block("seed").ok()).unwrap_or(0_u64);
        let tuning_seeds =
            options.tune.iter().flat_map(|tune| tune.seeds.starting_at(first_seed.wrapping_add(TUNING_OFFSET)));
        let mut design = Self {
            base: base.clone(),
            budget: None,
            seeds: options.seeds.starting_at(first_seed),
            tuning_seeds: tuning_seeds.collect(),
            options,
            variants: Vec::new(),
        };
        design.check_size()?;
        let mut problems = design.seed_problems();
        design.read_budget(&mut problems);
        problems.extend(design.idle_assignments());
        design.expand(&mut problems);
        problems.extend(design.each(Draft::check).err().into_iter().flat_map(|found| found.0));
        problems.sort();
        problems.dedup();
        if problems.is_empty() { Ok(design) } else { Err(Problems(problems)) }
    }

    /// Does `work` for each candidate of each variant, or gives each fault once, saying where only some have it.
    pub fn each<T>(&self, mut work: impl FnMut(&Draft) -> Result<T, Problems>) -> Result<Vec<Vec<T>>, Problems> {
        let mut faults: BTreeMap<Problem, BTreeSet<&str>> = BTreeMap::new();
        let mut results = Vec::new();
        for (name, candidates) in &self.variants {
            let mut done = Vec::new();
            for (_, draft) in candidates {
                match work(draft) {
                    Ok(result) => done.push(result),
                    Err(found) => found.0.into_iter().for_each(|it| _ = faults.entry(it).or_default().insert(name)),
                }
            }
            results.push(done);
        }
        let problems = faults.into_iter().map(|(mut problem, names)| {
            if let Some(first) = names.first().filter(|_| names.len() < self.variants.len()) {
                let others = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
                problem.message += &format!(" (in `{first}`{others})");
            }
            problem
        });
        let problems: Vec<Problem> = problems.collect();
        if problems.is_empty() { Ok(results) } else { Err(Problems(problems)) }
    }

    /// How many runs it is made of.
    pub fn run_count(&self) -> usize {
        self.variants.iter().map(|(_, candidates)| self.seeds.len() + candidates.len() * self.tuning_seeds.len()).sum()
    }

    fn check_size(&self) -> Result<(), Problems> {
        let size =
            |grid: &Map<String, Value>| grid.values().map(|axis| values(axis).len().max(1) as f64).product::<f64>();
        let Compare { grid, variants, tune, .. } = &self.options;
        let variants = (if grid.is_empty() { 0.0 } else { size(grid) } + variants.len() as f64).max(1.0);
        let settings = variants * tune.as_ref().map_or(1.0, |tune| size(&tune.grid));
        let runs = variants * self.seeds.len() as f64 + settings * self.tuning_seeds.len() as f64;
        let message = if settings.max(variants) > MAX_SETTINGS as f64 {
            format!("has {} settings to try, and the limit is {MAX_SETTINGS}", settings.max(variants))
        } else if runs > MAX_RUNS as f64 {
            format!("has {runs} runs, and the limit is {MAX_RUNS}")
        } else {
            return Ok(());
        };
        Err(Problems(vec![self.base.problem("compare", message)]))
    }

    fn seed_problems(&self) -> Vec<Problem> {
        let mut seen = BTreeSet::new();
        let lists = [("compare.seeds", &self.seeds), ("compare.tune.seeds", &self.tuning_seeds)];
        let repeated =
            lists.into_iter().filter_map(|(key, seeds)| Some((key, seeds.iter().find(|seed| !seen.insert(**seed))?)));
        let advice = "every reported seed and every tuning seed must be its own";
        repeated.map(|(key, seed)| self.base.problem(key, format!("seed {seed} is used twice; {advice}"))).collect()
    }

    /// Each `--set` that no run would see.
    fn idle_assignments(&self) -> Vec<Problem> {
        let Compare { grid, tune, budget, .. } = &self.options;
        let axes = grid.keys().chain(tune.iter().flat_map(|tune| tune.grid.keys())).map(String::as_str);
        let is_set = |key: &&str| {
            let mut names = key.split('.');
            let value = names
                .next()
                .and_then(|top| self.base.get(top))
                .and_then(|top| names.try_fold(top, |it, name| it.get(name)));
            value.is_some_and(|value| !value.is_object())
        };
        let keys = axes.chain(budget.as_ref().map(|_| "train.steps")).filter(is_set);
        let problems = keys.map(|key| self.base.problem(key, "has no effect, since `compare` sets it for every run"));
        problems.filter(|problem| problem.origin == "--set").collect()
    }

    fn read_budget(&mut self, problems: &mut Vec<Problem>) {
        let Some(given) = &self.options.budget else { return };
        let amounts = [
            given.steps.map(Budget::Steps),
            given.critic_updates.map(Budget::CriticUpdates),
            given.seconds.map(Budget::Seconds),
        ];
        match amounts.into_iter().flatten().collect::<Vec<_>>()[..] {
            [budget] => self.budget = Some(budget),
            _ => problems
                .push(self.base.problem("compare.budget", "needs one of `steps`, `critic_updates` and `seconds`")),
        }
    }

    fn expand(&mut self, problems: &mut Vec<Problem>) {
        let Compare { grid, variants: named, tune, .. } = &self.options;
        let mut fault = |key: &str, message: &str| problems.push(self.base.problem(key, message));
        let mut variants =
            if grid.is_empty() && !named.is_empty() { Vec::new() } else { combinations(grid, "compare.grid") };
        variants.extend(named.iter().map(|(name, overrides)| {
            let written_at = format!("compare.variants.{name}");
            let entries = overrides.as_object().into_iter().flatten();
            let settings = entries.map(|(key, value)| (key.as_str(), value, format!("{written_at}.{key}"))).collect();
            Change { name: name.clone(), written_at, settings }
        }));
        let untuned = Map::new();
        let search = tune.as_ref().map_or(&untuned, |tune| &tune.grid);
        let candidates = combinations(search, "compare.tune.grid");

        if tune.is_some() && search.is_empty() {
            fault("compare.tune", "needs a `grid` of settings to try, such as `sampler.lr: [1e-4, 1e-3]`");
        }
        for (path, axes) in [("compare.grid", grid), ("compare.tune.grid", search)] {
            for (key, _) in axes.iter().filter(|(_, axis)| values(axis).is_empty()) {
                fault(&format!("{path}.{key}"), "needs at least one value");
            }
        }
        for changes in [&variants, &candidates] {
            let mut folders = BTreeSet::new();
            for change in changes {
                if !folders.insert(names::folder(&change.name)) {
                    fault(&change.written_at, &format!("`{}` is there twice", change.name.escape_debug()));
                }
                change.faults(self.budget.is_some()).for_each(|(key, message)| fault(key, message));
            }
        }
        for (key, _, written_at) in variants.iter().flat_map(|variant| &variant.settings) {
            if search.contains_key(*key) {
                fault(written_at, "is also in `compare.tune.grid`, which would override it");
            }
        }

        let expanded = variants.iter().map(|variant| {
            let draft = variant.applied_to(&self.base);
            (variant.name.clone(), candidates.iter().map(|it| (it.name.clone(), it.applied_to(&draft))).collect())
        });
        self.variants = expanded.collect();
    }
}

impl Change<'_> {
    fn applied_to(&self, draft: &Draft) -> Draft {
        let mut draft = draft.clone();
        // Choosing another plugin drops its options, so `sampler` must come before `sampler.lr`.
        let mut settings: Vec<_> = self.settings.iter().collect();
        settings.sort_by_key(|(key, ..)| key.trim_end_matches(".type").matches('.').count());
        settings.into_iter().for_each(|(key, value, written_at)| draft.apply(key, value, written_at));
        draft
    }

    fn faults(&self, has_budget: bool) -> impl Iterator<Item = (&str, &'static str)> {
        let name = &self.name;
        let is_named = self.written_at.starts_with("compare.variants");
        let unfit = name.trim().is_empty()
            || name.contains(char::is_control)
            || is_named && name.chars().count() > MAX_NAME_CHARS;
        let bad_name = unfit.then_some((self.written_at.as_str(), "a name is one line of 1 to 200 characters"));
        let bad_keys = self.settings.iter().filter_map(move |(key, value, written_at)| {
            let key = key.to_lowercase();
            let message = match key.as_str() {
                "seed" => "cannot vary here; use `compare.seeds`",
                _ if key.split('.').next() == Some("compare") => "a comparison cannot hold another",
                _ if has_budget && (key == "train.steps" || key == "train" && value.get("steps").is_some()) => {
                    "cannot set `train.steps`, since `compare.budget` does"
                }
                _ => return None,
            };
            Some((written_at.as_str(), message))
        });
        bad_name.into_iter().chain(bad_keys)
    }
}

fn values(axis: &Value) -> &[Value] {
    axis.as_array().map_or(&[], Vec::as_slice)
}

/// Every combination of a grid that stands at `path`, with the last axis turning fastest.
fn combinations<'a>(grid: &'a Map<String, Value>, path: &str) -> Vec<Change<'a>> {
    // An empty axis is reported, and must not hide the faults of the others.
    let axes = grid.iter().filter(|(_, axis)| !values(axis).is_empty());
    let mut all = vec![Vec::new()];
    for (key, axis) in axes {
        let choices = || {
            (0..).zip(values(axis)).map(|(at, value): (usize, _)| (key.as_str(), value, format!("{path}.{key}.{at}")))
        };
        all = all.iter().flat_map(|start| choices().map(move |choice| [&start[..], &[choice]].concat())).collect();
    }
    let change = |settings: Vec<(&'a str, &'a Value, String)>| {
        let pairs: Vec<_> = settings.iter().map(|(key, value, _)| (*key, *value)).collect();
        let name = if pairs.is_empty() { "base".into() } else { names::of_combination(&pairs) };
        Change { name, written_at: path.into(), settings }
    };
    all.into_iter().map(change).collect()
}
