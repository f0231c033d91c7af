//! The score that ranks each variant, and the one that tunes it.

use std::collections::BTreeSet;

use crate::evaluator;
use crate::spec::Problems;
use crate::spec::Spec;
use ganzoo_core::eval::ClassifierScore;
use ganzoo_core::spec::nearest;
use ganzoo_records::plan;
use ganzoo_records::scores;
use serde_json::Value;

use super::design::Design;

pub struct Criteria {
    /// None if nothing is measured.
    pub rank_by: Option<String>,
    /// None without tuning.
    pub tune_by: Option<String>,
}

/// The criteria of each variant, given its candidates' specs. Variants that are scored alike get the same.
pub fn of(design: &Design, specs: &[Vec<Spec>]) -> Result<Vec<Criteria>, Problems> {
    let fault = |key: &str, message: String| Problems(vec![design.base.problem(key, message)]);
    let check_measured = |key: &str, name: &str, measured: &BTreeSet<String>| {
        let advice = || nearest(name, measured.iter().map(String::as_str));
        if measured.contains(name) {
            Ok(())
        } else {
            Err(fault(key, format!("`{name}` is not measured; {}", advice())))
        }
    };
    let anywhere: BTreeSet<String> = specs.iter().flatten().flat_map(ranked_scores).collect();
    let (rank_by, tune) = (design.options.rank_by.as_ref(), design.options.tune.as_ref());
    let tune_by = tune.and_then(|tune| tune.by.as_ref());
    if let Some(by) = tune_by.filter(|by| scores::reads_held_out_labels(by)) {
        return Err(fault("compare.tune.by", format!("test labels may not choose a setting; use `validation_{by}`")));
    }
    for (key, name) in [("compare.rank_by", rank_by), ("compare.tune.by", tune_by)] {
        name.map_or(Ok(()), |name| check_measured(key, name, &anywhere))?;
    }

    let trees: Vec<Value> = specs.iter().map(|candidates| candidates[0].to_value()).collect();
    let scorings: Vec<Value> = trees.iter().map(plan::scoring_of).collect();
    let measured: Vec<_> = specs.iter().map(|candidates| shared(candidates.iter().map(ranked_scores))).collect();
    let criteria = scorings.iter().map(|own| {
        let peers = || (0..specs.len()).filter(|&other| scorings[other] == *own);
        let measured = shared(peers().map(|peer| measured[peer].clone()));
        let chosen = |name: Option<&String>| name.filter(|name| measured.contains(*name)).cloned();
        let default = || scores::default_rank(measured.iter().map(String::as_str), peers().map(|peer| &trees[peer]));
        let rank_by = chosen(rank_by).or_else(|| default().map(String::from));
        if tune.is_none() {
            return Ok(Criteria { rank_by, tune_by: None });
        }
        let tune_by = match chosen(tune_by).or(rank_by.clone()) {
            Some(name) if scores::reads_held_out_labels(&name) => format!("{}{name}", scores::VALIDATION),
            Some(name) => name,
            None => return Err(fault("compare.tune", "needs a score that every variant has in `eval.metrics`".into())),
        };
        check_measured("compare.tune.by", &tune_by, &measured)?;
        Ok(Criteria { rank_by, tune_by: Some(tune_by) })
    });
    criteria.collect()
}

fn shared(sets: impl Iterator<Item = BTreeSet<String>>) -> BTreeSet<String> {
    sets.reduce(|a, b| &a & &b).unwrap_or_default()
}

/// The names of the scores that a run can be ranked by.
fn ranked_scores(spec: &Spec) -> BTreeSet<String> {
    let mut names: BTreeSet<String> = evaluator::directions(&spec.eval).into_keys().collect();
    if let Some(labels) = &spec.labels {
        for ClassifierScore { name, .. } in inventory::iter::<ClassifierScore> {
            names.insert((*name).into());
            names.extend(labels.count.map(|_| format!("{}{name}", scores::VALIDATION)));
        }
    }
    names
}
