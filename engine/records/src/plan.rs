//! A comparison's `plan.json`: every run that it is made of, and where each is kept.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Status;
use crate::Summary;
use crate::run::read_json;
use crate::statistics;

/// The plan's name in a comparison folder.
pub const FILE: &str = "plan.json";

/// A comparison, with nothing left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub format: u64,
    pub title: String,
    /// What every run is given. Without one, each runs for its own `train.steps`.
    pub budget: Option<Budget>,
    /// The method that the others are tested against, in place of the best.
    pub control: Option<String>,
    pub seeds: Vec<u64>,
    pub tuning: Option<Tuning>,
    pub variants: Vec<Variant>,
}

/// What every run is given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Budget {
    Steps(u64),
    CriticUpdates(u64),
    Seconds(f64),
}

/// How each variant's candidate is chosen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuning {
    pub seeds: Vec<u64>,
}

/// A row of the table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// What it is called whatever the data.
    pub method: String,
    /// The name of its data set, if the comparison crosses its methods with several.
    pub dataset: String,
    /// The name, made safe for a path.
    pub folder: String,
    /// The score that ranks it, and the one that chooses its candidate.
    pub rank_by: Option<String>,
    pub tune_by: Option<String>,
    /// How many modes its data has, if they are known.
    pub modes: Option<usize>,
    /// The settings that tuning chooses between. Without tuning, there is one.
    pub candidates: Vec<Candidate>,
}

/// One setting of a variant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    /// The name, made safe for a path.
    pub folder: String,
    /// The resolved spec, but for the seed.
    pub spec: Value,
}

impl Plan {
    /// Reads the plan in a comparison folder.
    pub fn read(folder: &Path) -> Result<Self> {
        read_json(&folder.join(FILE), move_criteria_to_variants)
    }

    /// The variant that the run at `place`, within the comparison's folder, belongs to.
    pub fn variant_at(&self, place: &Path) -> Option<&Variant> {
        self.variants.iter().find(|variant| place.iter().nth(1).is_some_and(|folder| *folder == *variant.folder))
    }
}

/// Release 0.1.0 had one ranking score and one tuning score for the whole comparison, and did not cross data sets.
fn move_criteria_to_variants(plan: &mut Value) {
    let (rank_by, tune_by) = (plan["rank_by"].clone(), plan["tuning"]["by"].clone());
    let variants = plan["variants"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
    for variant in variants.filter(|variant| !variant.contains_key("method")) {
        let method = variant.get("name").cloned().unwrap_or_default();
        let added =
            [("method", method), ("dataset", "".into()), ("rank_by", rank_by.clone()), ("tune_by", tune_by.clone())];
        variant.extend(added.map(|(key, value)| (key.into(), value)));
    }
}

/// The part of a resolved spec that decides on what, and how, its samples are scored.
pub fn scoring_of(spec: &Value) -> Value {
    let mut eval = spec["eval"].clone();
    eval.as_object_mut().map(|block| block.shift_remove("every"));
    Value::from([spec["data"].clone(), eval])
}

impl Variant {
    /// Where a reported run is kept, within the comparison's folder.
    pub fn run_folder(&self, seed: u64) -> PathBuf {
        format!("runs/{}/seed-{seed}", self.folder).into()
    }

    /// Where a tuning run is kept, within the comparison's folder.
    pub fn tuning_folder(&self, candidate: &Candidate, seed: u64) -> PathBuf {
        format!("tuning/{}/{}/seed-{seed}", self.folder, candidate.folder).into()
    }
}

/// How a variant's candidates did on the tuning seeds.
pub struct Search {
    /// Each candidate's mean last score, if all of its runs were scored.
    pub means: Vec<Option<f64>>,
    /// The candidate that lost the fewest runs, and then scored best.
    pub chosen: usize,
}

impl Tuning {
    /// Chooses among a variant's candidates, once each of their runs has finished or diverged.
    pub fn choose(&self, folder: &Path, variant: &Variant) -> Option<Search> {
        let (score, mut lower_is_better) = (variant.tune_by.as_ref()?, true);
        let mut results = Vec::new();
        for candidate in &variant.candidates {
            let mut values = Vec::new();
            for &seed in &self.seeds {
                let summary = Summary::read(&folder.join(variant.tuning_folder(candidate, seed))).ok()?;
                match summary.status {
                    Status::Running | Status::Stopped | Status::Failed => return None,
                    Status::Diverged => {}
                    Status::Ok => {
                        lower_is_better = summary.directions.get(score).is_none_or(|way| way == "lower");
                        values.extend(summary.scores.get(score));
                    }
                }
            }
            results.push((self.seeds.len() - values.len(), statistics::mean(&values)));
        }
        let cost = |mean: Option<f64>| mean.map_or(f64::INFINITY, |mean| if lower_is_better { mean } else { -mean });
        let ranked =
            results.iter().enumerate().min_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(cost(a.1).total_cmp(&cost(b.1))));
        let chosen = ranked?.0;
        Some(Search { means: results.into_iter().map(|(lost, mean)| mean.filter(|_| lost == 0)).collect(), chosen })
    }
}
