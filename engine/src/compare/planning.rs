//! Turns a design into a plan, in which every spec is resolved.

use std::collections::BTreeSet;
use std::fs;
use std::iter::repeat;
use std::path::{Path, PathBuf};

use crate::evaluator;
use crate::spec::Draft;
use crate::spec::Problems;
use crate::spec::Spec;
use crate::train::{CriticModel, is_small};
use anyhow::{Context, Result};
use ganzoo_records::Summary;
use ganzoo_records::plan::{self, Budget, Plan, Tuning, Variant};
use serde_json::json;

use super::candidates::{self, Candidate};
use super::criteria::{self, Criteria};
use super::data_cache::DataCache;
use super::design::Design;
use super::names;
use super::placement::Placement;
use super::tasks::changed_keys;
use crate::run::memory;

/// The key that a fault of the steps that a budget gives is reported at.
const BUDGET: &str = "compare.budget";

/// A design with its data, free of every fault.
pub struct Planner<'a> {
    design: &'a Design,
    data_cache: &'a DataCache,
    /// For each variant.
    pub candidates: Vec<Vec<Candidate>>,
    /// For each variant, each candidate's.
    pub specs: Vec<Vec<Spec>>,
    criteria: Vec<Criteria>,
}

impl<'a> Planner<'a> {
    /// Loads the data, and resolves every spec. A budget of seconds is not yet applied.
    pub fn new(design: &'a Design, data_cache: &'a DataCache) -> Result<Self> {
        let candidates = candidates::of(design, data_cache)?;
        let specs = design.each(&candidates, |Candidate { draft, .. }| match design.budget {
            Some(Budget::Steps(steps)) => resolve(draft, data_cache, Some(steps)),
            Some(Budget::CriticUpdates(updates)) => match resolve(draft, data_cache, None)?.critic_updates_per_step() {
                each if each > updates => {
                    Err(one(draft, BUDGET, format!("is less than one step of {each} critic updates")))
                }
                each => resolve(draft, data_cache, Some(updates / each)),
            },
            Some(Budget::Seconds(_)) | None => resolve(draft, data_cache, None),
        })?;
        Ok(Self { design, data_cache, criteria: criteria::of(design, &specs)?, candidates, specs })
    }

    /// Every candidate's spec.
    pub fn all_specs(&self) -> Vec<&Spec> {
        self.specs.iter().flatten().collect()
    }

    /// How many runs it is made of.
    pub fn run_count(&self) -> usize {
        let Design { seeds, tuning_seeds, .. } = self.design;
        self.specs.iter().map(|candidates| seeds.len() + candidates.len() * tuning_seeds.len()).sum()
    }

    /// Downloads what the critics and scoring need, so that no run is trained in vain.
    pub fn fetch_weights(&self) -> Result<()> {
        let mut seen = BTreeSet::new();
        for spec in self.specs.iter().flatten().filter(|spec| seen.insert(json!([spec.critic, spec.eval]).to_string()))
        {
            let data = self.data_cache.get(&spec.data)?.0;
            CriticModel::fetch(spec, &data)?;
            evaluator::fetch(&spec.eval, &data).context("no run could be scored, so none was trained")?;
        }
        Ok(())
    }

    /// The most memory that one run adds to the process, or an error if one does not fit.
    pub fn most_memory(&self, placement: &Placement) -> Result<u64> {
        let (mut most, mut seen) = (0, BTreeSet::new());
        for (variant, spec) in
            self.design.variants.iter().zip(&self.specs).flat_map(|(it, specs)| repeat(it).zip(specs))
        {
            let Spec { data, generator, critic, chains, labels, augment, eval, speed, .. } = spec;
            // Rates and weights, which tuning varies most, take no memory.
            let plugins = [spec.objective.name(), spec.sampler.name(), spec.critic_sampler.name()];
            let regularizers: Vec<_> = spec.regularizers.iter().map(|it| it.name()).collect();
            let size = json!([
                data,
                generator,
                critic,
                chains,
                labels,
                augment,
                eval,
                speed,
                plugins,
                regularizers,
                spec.train.batch
            ]);
            if seen.insert(size.to_string()) {
                let ((data, info), on_gpu) = (self.data_cache.get(data)?, !placement.gpus(spec).is_empty());
                let needed =
                    memory::needed(spec, &data, &info, on_gpu).with_context(|| format!("in `{}`", variant.name))?;
                // A run on a GPU is a process of its own, with its own libtorch and data.
                most = most.max(needed + if on_gpu { crate::memory::resident() } else { 0 });
            }
        }
        Ok(most)
    }

    /// Takes from an earlier plan, or without one from the runs in `out`, what was measured or chosen for each candidate
    /// that has not changed since: its steps under a budget of seconds, and its threads. Returns the places of the
    /// candidates that are new.
    pub fn inherit(&mut self, earlier: Option<Plan>, out: &Path) -> Result<Vec<(usize, usize)>> {
        let (earlier, mut new) = (earlier.map_or_else(|| self.recover(out), Ok)?, Vec::new());
        for (row, (own, candidates)) in self.design.variants.iter().zip(&self.candidates).enumerate() {
            let variant = earlier.variants.iter().find(|variant| variant.name == own.name);
            for (column, Candidate { name, draft }) in candidates.iter().enumerate() {
                let candidate = variant.and_then(|it| it.candidates.iter().find(|candidate| candidate.name == *name));
                let before = candidate.and_then(|it| Spec::from_stored(it.spec.clone()).ok());
                let mut spec = self.specs[row][column].clone();
                let is_timed = matches!(self.design.budget, Some(Budget::Seconds(_)));
                let before = before.filter(|_| !is_timed || earlier.budget == self.design.budget);
                if let Some(before) = before.as_ref().filter(|_| is_timed) {
                    spec = resolve(draft, self.data_cache, Some(before.train.steps))?;
                }
                spec.seed = before.as_ref().map_or(spec.seed, |before| before.seed);
                match before.filter(|before| changed_keys(before, &spec).is_empty()) {
                    Some(before) => {
                        spec.speed.threads = spec.speed.threads.or(before.speed.threads);
                        self.specs[row][column] = spec;
                    }
                    None => new.push((row, column)),
                }
            }
        }
        Ok(new)
    }

    /// The plan that the runs in `out` were trained by, as far as their own specs tell.
    fn recover(&self, out: &Path) -> Result<Plan> {
        let mut plan = self.plan("")?;
        for variant in &mut plan.variants {
            let places = variant.candidates.iter().map(|candidate| match &plan.tuning {
                Some(tuning) => tuning.seeds.iter().map(|&seed| variant.tuning_folder(candidate, seed)).collect(),
                None => plan.seeds.iter().map(|&seed| variant.run_folder(seed)).collect(),
            });
            let places: Vec<Vec<PathBuf>> = places.collect();
            let read = |place: &PathBuf| {
                serde_saphyr::from_str(&fs::read_to_string(out.join(place).join("spec.yaml")).ok()?).ok()
            };
            for (candidate, places) in variant.candidates.iter_mut().zip(places) {
                candidate.spec = places.iter().find_map(read).unwrap_or_default();
            }
        }
        Ok(plan)
    }

    /// Gives each run that has no thread count this many, unless its model is too small to gain from them.
    pub fn share_threads(&mut self, share: usize) -> Result<()> {
        for spec in self.specs.iter_mut().flatten().filter(|spec| spec.speed.threads.is_none()) {
            let info = self.data_cache.get(&spec.data)?.1;
            let gains = share > 1 && !is_small(spec, &info)?;
            spec.speed.threads = Some(if gains { share } else { 1 });
        }
        Ok(())
    }

    /// Resolves a candidate again, for another number of steps.
    pub fn set_steps(&mut self, (row, column): (usize, usize), steps: u64) -> Result<()> {
        let mut spec = resolve(&self.candidates[row][column].draft, self.data_cache, Some(steps))?;
        spec.speed.threads = self.specs[row][column].speed.threads;
        self.specs[row][column] = spec;
        Ok(())
    }

    pub fn plan(&self, title: &str) -> Result<Plan> {
        let variants = self.design.variants.iter().enumerate().map(|(row, variant)| {
            let candidates = self.candidates[row].iter().zip(&self.specs[row]).map(|(Candidate { name, .. }, spec)| {
                plan::Candidate { name: name.clone(), folder: names::folder(name), spec: spec.to_value() }
            });
            Ok(Variant {
                name: variant.name.clone(),
                method: variant.method.clone(),
                dataset: variant.dataset.clone(),
                folder: names::folder(&variant.name),
                modes: self.data_cache.get(&self.specs[row][0].data)?.0.modes.map(|modes| modes.shares().len()),
                rank_by: self.criteria[row].rank_by.clone(),
                tune_by: self.criteria[row].tune_by.clone(),
                candidates: candidates.collect(),
            })
        });
        let Design { options, budget, seeds, tuning_seeds, .. } = self.design;
        Ok(Plan {
            format: Summary::FORMAT,
            title: title.into(),
            budget: *budget,
            control: options.control.clone(),
            seeds: seeds.clone(),
            tuning: options.tune.as_ref().map(|_| Tuning { seeds: tuning_seeds.clone() }),
            variants: variants.collect::<Result<_>>()?,
        })
    }
}

fn resolve(draft: &Draft, data_cache: &DataCache, steps: Option<u64>) -> Result<Spec, Problems> {
    let (data, _) = data_cache.get(&draft.data()?).map_err(|error| one(draft, "data", format!("{error:#}")))?;
    let mut draft = draft.clone();
    if let Some(steps) = steps {
        draft.apply("train.steps", &json!(steps), BUDGET);
    }
    draft.resolve(&data)
}

fn one(draft: &Draft, key: &str, message: String) -> Problems {
    Problems(vec![draft.problem(key, message)])
}
