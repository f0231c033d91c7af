//! Turns a design into a plan, in which every spec is resolved.

use std::collections::BTreeSet;

use anyhow::Result;
use ganzoo_core::eval;
use ganzoo_core::spec::{Draft, Problems, Spec, nearest};
use ganzoo_core::tch::Device;
use ganzoo_core::train::Gan;
use ganzoo_report::plan::{Budget, Candidate, Plan, Tuning, Variant};
use ganzoo_report::{Summary, scores};
use serde_json::json;

use super::design::Design;
use super::library::Library;
use super::names;
use super::tasks::changed_keys;
use crate::run::default_threads;

/// The key that a fault of the steps that a budget gives is reported at.
const BUDGET: &str = "compare.budget";

/// A design with its data, free of every fault.
pub struct Planner<'a> {
    design: &'a Design,
    library: &'a Library,
    /// For each variant, each candidate's.
    pub specs: Vec<Vec<Spec>>,
    tuning: Option<Tuning>,
}

impl<'a> Planner<'a> {
    /// Loads the data, and resolves every spec. A budget of seconds is not yet applied.
    pub fn new(design: &'a Design, library: &'a Library) -> Result<Self> {
        for (_, draft) in design.variants.iter().flat_map(|(_, candidates)| candidates) {
            library.get(&draft.data()?)?;
        }
        let specs = design.each(|draft| match design.budget {
            Some(Budget::Steps(steps)) => resolve(draft, library, Some(steps)),
            Some(Budget::CriticUpdates(updates)) => match resolve(draft, library, None)?.train.critic_steps {
                each if each > updates => {
                    Err(one(draft, BUDGET, format!("is less than one step of {each} critic updates")))
                }
                each => resolve(draft, library, Some(updates / each)),
            },
            Some(Budget::Seconds(_)) | None => resolve(draft, library, None),
        })?;
        let mut planner = Self { design, library, specs, tuning: None };
        planner.check_rank_by()?;
        planner.tuning = planner.choose_tuning()?;
        Ok(planner)
    }

    /// Takes from an earlier plan what was measured or chosen for each candidate that has not changed since: its steps
    /// under a budget of seconds, and its threads. Returns the places of the candidates that are new.
    pub fn inherit(&mut self, earlier: Option<&Plan>) -> Result<Vec<(usize, usize)>> {
        let mut new = Vec::new();
        for (row, (name, candidates)) in self.design.variants.iter().enumerate() {
            let variant = earlier.and_then(|plan| plan.variants.iter().find(|variant| variant.name == *name));
            for (column, (name, draft)) in candidates.iter().enumerate() {
                let candidate = variant.and_then(|it| it.candidates.iter().find(|candidate| candidate.name == *name));
                let before = candidate.and_then(|it| serde_json::from_value::<Spec>(it.spec.clone()).ok());
                let mut spec = self.specs[row][column].clone();
                let is_timed = matches!(self.design.budget, Some(Budget::Seconds(_)));
                let before =
                    before.filter(|_| !is_timed || earlier.is_some_and(|plan| plan.budget == self.design.budget));
                if let Some(before) = before.as_ref().filter(|_| is_timed) {
                    spec = resolve(draft, self.library, Some(before.train.steps))?;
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

    /// Gives each run that has no thread count this many, unless its model is too small to gain from them.
    pub fn share_threads(&mut self, share: usize) -> Result<()> {
        for spec in self.specs.iter_mut().flatten().filter(|spec| spec.speed.threads.is_none()) {
            let info = self.library.get(&spec.data)?.1;
            let gains = share > 1 && default_threads(&Gan::new(spec.clone(), info, Device::Cpu)?) > 1;
            spec.speed.threads = Some(if gains { share } else { 1 });
        }
        Ok(())
    }

    /// Resolves a candidate again, for another number of steps.
    pub fn set_steps(&mut self, (row, column): (usize, usize), steps: u64) -> Result<()> {
        let mut spec = resolve(&self.design.variants[row].1[column].1, self.library, Some(steps))?;
        spec.speed.threads = self.specs[row][column].speed.threads;
        self.specs[row][column] = spec;
        Ok(())
    }

    pub fn plan(&self, title: &str) -> Result<Plan> {
        let variants = self.design.variants.iter().zip(&self.specs).map(|((name, drafts), specs)| {
            let candidates = drafts.iter().zip(specs).map(|((name, _), spec)| Candidate {
                name: name.clone(),
                folder: names::folder(name),
                spec: spec.to_value(),
            });
            let modes = self.library.get(&specs[0].data)?.0.modes.map(|modes| modes.shares().len());
            Ok(Variant { name: name.clone(), folder: names::folder(name), modes, candidates: candidates.collect() })
        });
        Ok(Plan {
            format: Summary::FORMAT,
            title: title.into(),
            budget: self.design.budget,
            rank_by: self.design.options.rank_by.clone(),
            seeds: self.design.seeds.clone(),
            tuning: self.tuning.clone(),
            variants: variants.collect::<Result<_>>()?,
        })
    }

    fn check_rank_by(&self) -> Result<(), Problems> {
        let measured: BTreeSet<String> = self.specs.iter().flatten().flat_map(ranked_scores).collect();
        let name = self.design.options.rank_by.as_ref();
        name.map_or(Ok(()), |name| self.check_measured("compare.rank_by", name, &measured))
    }

    fn choose_tuning(&self) -> Result<Option<Tuning>, Problems> {
        let Some(tune) = &self.design.options.tune else { return Ok(None) };
        let fault = |key, message: &str| one(&self.design.base, key, message.into());
        // A choice between scores of different protocols would be a ranking of them.
        if tune.grid.keys().any(|key| matches!(key.to_lowercase().split('.').next(), Some("data" | "eval"))) {
            return Err(fault("compare.tune.grid", "cannot vary the data, or how runs are scored"));
        }
        let shared = self.specs.iter().flatten().map(ranked_scores).reduce(|a, b| &a & &b).unwrap_or_default();
        let ranking =
            self.design.options.rank_by.as_deref().or(scores::default_rank(shared.iter().map(String::as_str)));
        let by = match (&tune.by, ranking) {
            (Some(by), _) => by.clone(),
            (None, Some(name)) if scores::reads_held_out_labels(name) => format!("validation_{name}"),
            (None, Some(name)) => name.into(),
            (None, None) => {
                return Err(fault("compare.tune", "needs a score that every variant has in `eval.metrics`"));
            }
        };
        if scores::reads_held_out_labels(&by) {
            return Err(fault(
                "compare.tune.by",
                &format!("test labels may not choose a setting; use `validation_{by}`"),
            ));
        }
        self.check_measured("compare.tune.by", &by, &shared)?;
        Ok(Some(Tuning { seeds: self.design.tuning_seeds.clone(), by }))
    }

    fn check_measured(&self, key: &str, name: &str, measured: &BTreeSet<String>) -> Result<(), Problems> {
        let advice = || nearest(name, measured.iter().map(String::as_str));
        let fault = || one(&self.design.base, key, format!("`{name}` is not measured; {}", advice()));
        if measured.contains(name) { Ok(()) } else { Err(fault()) }
    }
}

fn resolve(draft: &Draft, library: &Library, steps: Option<u64>) -> Result<Spec, Problems> {
    let (data, _) = library.get(&draft.data()?).map_err(|error| one(draft, "data", format!("{error:#}")))?;
    let mut draft = draft.clone();
    if let Some(steps) = steps {
        draft.apply("train.steps", &json!(steps), BUDGET);
    }
    draft.resolve(&data)
}

fn one(draft: &Draft, key: &str, message: String) -> Problems {
    Problems(vec![draft.problem(key, message)])
}

/// The names of the scores that a run can be ranked by.
fn ranked_scores(spec: &Spec) -> BTreeSet<String> {
    let mut names: BTreeSet<String> = eval::directions(&spec.eval).into_keys().collect();
    if let Some(labels) = &spec.labels {
        names.extend(scores::FROM_HELD_OUT_LABELS.map(String::from));
        names.extend(
            labels.count.iter().flat_map(|_| scores::FROM_HELD_OUT_LABELS.map(|it| format!("validation_{it}"))),
        );
    }
    names
}
