//! A comparison's `plan.json`: every run that it is made of, and where each is kept.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::records::read_json;
use crate::scores::Score;
use crate::{Status, Summary, statistics};

/// The plan's name in a comparison folder.
pub const FILE: &str = "plan.json";

/// A comparison, with nothing left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    pub format: u64,
    pub title: String,
    /// What every run is given. Without one, each runs for its own `train.steps`.
    pub budget: Option<Budget>,
    pub rank_by: Option<String>,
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
    pub by: String,
}

/// A row of the table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// The name, made safe for a path.
    pub folder: String,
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
        read_json(&folder.join(FILE), |plan: &Self| plan.format)
    }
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
pub struct Trial {
    /// Each candidate's mean last score, if all of its runs were scored.
    pub means: Vec<Option<f64>>,
    /// The candidate that lost the fewest runs, and then scored best.
    pub chosen: usize,
}

impl Tuning {
    /// Judges a variant's candidates, once each of their runs has finished or diverged.
    pub fn judge(&self, folder: &Path, variant: &Variant) -> Option<Trial> {
        let mut score = Score { name: self.by.clone(), lower_is_better: true };
        let mut results = Vec::new();
        for candidate in &variant.candidates {
            let mut values = Vec::new();
            for &seed in &self.seeds {
                let summary = Summary::read(&folder.join(variant.tuning_folder(candidate, seed))).ok()?;
                match summary.status {
                    Status::Running | Status::Stopped | Status::Failed => return None,
                    Status::Diverged => {}
                    Status::Ok => {
                        score.lower_is_better = summary.directions.get(&self.by).is_none_or(|way| way == "lower");
                        values.extend(summary.scores.get(&self.by));
                    }
                }
            }
            results.push((self.seeds.len() - values.len(), statistics::mean(&values)));
        }
        let ranked = results.iter().enumerate().min_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(score.order(a.1, b.1)));
        let chosen = ranked?.0;
        Some(Trial { means: results.into_iter().map(|(lost, mean)| mean.filter(|_| lost == 0)).collect(), chosen })
    }
}
