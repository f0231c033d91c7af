//! Expands a spec's `compare` block into its variants, and the settings that tuning tries.

use std::collections::{BTreeMap, BTreeSet};

use crate::spec::Draft;
use crate::spec::Problem;
use crate::spec::Problems;
use ganzoo_core::spec::nearest;
use ganzoo_records::plan::Budget;
use serde_json::{Map, Value};

use super::change::{Change, Override, values};
use super::fairness::Varied;
use super::names;
use super::options::Compare;

/// Variants, times the settings that each is tuned over.
const MAX_SETTINGS: usize = 1000;
const MAX_RUNS: usize = 10_000;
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
    pub variants: Vec<Variant>,
    /// The settings that tuning tries. Without tuning there is one, which changes nothing.
    pub search: Vec<Change>,
}

/// One method on one data set.
pub struct Variant {
    pub name: String,
    /// What it is called whatever the data.
    pub method: String,
    /// Empty unless the comparison crosses its methods with data sets.
    pub dataset: String,
    pub draft: Varied,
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
            search: Vec::new(),
        };
        design.check_size()?;
        let mut problems = design.seed_problems();
        design.read_budget(&mut problems);
        problems.extend(design.idle_assignments());
        design.expand(&mut problems);
        problems.extend(design.missing_control());
        let drafts: Vec<_> = design.variants.iter().map(|variant| vec![variant.draft.whole.clone()]).collect();
        problems.extend(design.each(&drafts, Draft::check).err().into_iter().flat_map(|found| found.0));
        problems.sort();
        problems.dedup();
        if problems.is_empty() { Ok(design) } else { Err(Problems(problems)) }
    }

    /// Does `work` for each variant's `items`, or gives each fault once, saying where only some variants have it.
    pub fn each<I, T>(
        &self,
        items: &[Vec<I>],
        mut work: impl FnMut(&I) -> Result<T, Problems>,
    ) -> Result<Vec<Vec<T>>, Problems> {
        let mut faults: BTreeMap<Problem, BTreeSet<&str>> = BTreeMap::new();
        let mut results = Vec::new();
        for (Variant { name, .. }, items) in self.variants.iter().zip(items) {
            let mut done = Vec::new();
            for item in items {
                match work(item) {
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

    fn check_size(&self) -> Result<(), Problems> {
        let size =
            |grid: &Map<String, Value>| grid.values().map(|axis| values(axis).len().max(1) as f64).product::<f64>();
        let Compare { grid, variants, datasets, tune, .. } = &self.options;
        let data_axes = data_axes(grid);
        let from_grid = if data_axes.len() < grid.len() || variants.is_empty() { size(grid) } else { 0.0 };
        let variants = (from_grid + variants.len() as f64 * size(&data_axes)) * datasets.len().max(1) as f64;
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

    fn missing_control(&self) -> Option<Problem> {
        let control = self.options.control.as_ref()?;
        let methods: BTreeSet<&str> = self.variants.iter().map(|variant| variant.method.as_str()).collect();
        let message = format!("there is no variant `{control}`; {}", nearest(control, methods.iter().copied()));
        (!methods.contains(control.as_str())).then(|| self.base.problem("compare.control", message))
    }

    fn expand(&mut self, problems: &mut Vec<Problem>) {
        let Compare { grid, variants, datasets, tune, .. } = &self.options;
        let mut fault = |key: &str, message: &str| problems.push(self.base.problem(key, message));
        let untuned = Map::new();
        let search = tune.as_ref().map_or(&untuned, |tune| &tune.grid);
        let settings = Change::combinations(search, "compare.tune.grid");
        let combinations = Change::combinations(grid, "compare.grid");
        let (named, datasets) =
            (Change::named(variants, "compare.variants"), Change::named(datasets, "compare.datasets"));

        if tune.is_some() && search.is_empty() {
            fault("compare.tune", "needs a `grid` of settings to try, such as `sampler.lr: [1e-4, 1e-3]`");
        }
        for (path, axes) in [("compare.grid", grid), ("compare.tune.grid", search)] {
            for (key, _) in axes.iter().filter(|(_, axis)| values(axis).is_empty()) {
                fault(&format!("{path}.{key}"), "needs at least one value");
            }
        }
        for change in named.iter().chain(&datasets).filter(|change| !change.is_well_named()) {
            fault(&change.written_at, "a name is one line of 1 to 200 characters");
        }
        let varying = || combinations.iter().chain(&named).chain(&datasets);
        for change in varying().chain(&settings) {
            change.faults(self.budget.is_some()).for_each(|(key, message)| fault(key, message));
        }
        // A choice between scores of different protocols would be a ranking of them.
        if settings[0].overrides.iter().any(|one| matches!(one.block().as_str(), "data" | "eval")) {
            fault("compare.tune.grid", "cannot vary the data, or how runs are scored");
        }
        for one in varying().flat_map(|change| &change.overrides).filter(|one| search.contains_key(&one.key)) {
            fault(&one.written_at, "is also in `compare.tune.grid`, which would override it");
        }

        let methods = crossed(grid, combinations, named);
        let datasets = if datasets.is_empty() { vec![Change::default()] } else { datasets };
        let (mut variants, mut places) = (Vec::new(), Vec::new());
        for dataset in &datasets {
            for Crossing { name, data, method } in &methods {
                let mut base = self.base.clone();
                dataset.in_order().into_iter().chain(data.in_order()).for_each(|one| one.apply_to(&mut base));
                let is_crossed = !dataset.name.is_empty() || !data.name.is_empty();
                variants.push(Variant {
                    name: names::joined(&[&dataset.name, name]),
                    method: names::joined(&[&method.name]),
                    dataset: if is_crossed { names::joined(&[&dataset.name, &data.name]) } else { String::new() },
                    draft: Varied::new(base).changed(method),
                });
                places.push(&method.written_at);
            }
        }
        let variant_names: Vec<_> = variants.iter().map(|variant| &variant.name).zip(places).collect();
        for names in [variant_names, settings.iter().map(|setting| (&setting.name, &setting.written_at)).collect()] {
            let mut folders = BTreeSet::new();
            for (name, written_at) in names.into_iter().filter(|(name, _)| !folders.insert(names::folder(name))) {
                fault(written_at, &format!("`{}` is there twice", name.escape_debug()));
            }
        }
        (self.variants, self.search) = (variants, settings);
    }
}

/// A method, with the values of the grid's data axes that it runs on.
struct Crossing {
    name: String,
    data: Change,
    method: Change,
}

/// The grid's combinations, and then each named variant on each of the grid's data sets.
fn crossed(grid: &Map<String, Value>, combinations: Vec<Change>, named: Vec<Change>) -> Vec<Crossing> {
    let is_data = |one: &Override| one.block() == "data";
    let data_axes = data_axes(grid);
    let has_methods = data_axes.len() < grid.len() || named.is_empty();
    let from_grid = combinations.into_iter().filter(|_| has_methods).map(|combination| Crossing {
        data: combination.filtered(is_data),
        method: combination.filtered(|one| !is_data(one)),
        name: combination.name,
    });
    let datasets = Change::combinations(&data_axes, "compare.grid");
    let from_named = named.into_iter().flat_map(|method| {
        let has_own_data = method.overrides.iter().any(|one| is_data(one) && one.depth() == 0);
        let datasets = if has_own_data { vec![Change::default()] } else { datasets.clone() };
        datasets.into_iter().map(move |data| Crossing {
            name: names::joined(&[&data.name, &method.name]),
            method: method.clone(),
            data,
        })
    });
    from_grid.chain(from_named).collect()
}

fn data_axes(grid: &Map<String, Value>) -> Map<String, Value> {
    let is_data = |key: &str| key.split('.').next().is_some_and(|block| block.eq_ignore_ascii_case("data"));
    grid.iter().filter(|(key, _)| is_data(key)).map(|(key, axis)| (key.clone(), axis.clone())).collect()
}
