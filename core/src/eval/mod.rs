//! Scoring generated samples.
//!
//! A [`Metric`] compares two [`SampleSet`]s of an [`Evaluation`]. Images are first turned into vectors by an [`Extractor`].

pub mod cache;

mod evaluation;
mod features;
mod sample_space;

use anyhow::Result;
pub use evaluation::{Evaluation, SampleSet};
pub use features::{Classes, Extractor, FeaturesSpec, Provenance, Unavailable, default_for};
pub use sample_space::SampleSpace;
use serde::{Deserialize, Serialize};
use tch::Tensor;

use crate::data::{Dataset, Shape};

/// A score of generated samples, or a few that belong together.
pub trait Metric {
    /// The scores that can be ranked. One that is left out, such as a spread, is only shown. Their titles and their
    /// rank are [described](crate::describe) in the glossary.
    fn ranks(&self) -> Vec<(&'static str, Direction)>;

    /// Whether `ganzoo eval` measures it on such samples when nothing says otherwise.
    fn is_usual(&self, _shape: Shape) -> bool {
        false
    }

    /// Whether it reads features, so that images need a feature network.
    fn uses_features(&self) -> bool {
        true
    }

    /// Whether it compares samples with the whole training set, so that it cannot score a part of that set.
    fn reads_training_set(&self) -> bool {
        false
    }

    /// Each option that takes another value in this setting than the one written, for the protocol.
    fn adjusted_options(&self, _conditions: &Conditions) -> Vec<(&'static str, i64)> {
        Vec::new()
    }

    /// Fails, before any work, if it cannot score in this conditions.
    fn check(&self, _conditions: &Conditions) -> Result<()> {
        Ok(())
    }

    /// Each score, by name.
    fn score(&self, evaluation: &Evaluation) -> Result<Vec<(&'static str, f64)>>;
}

/// Which way a score is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// As for a distance.
    Lower,
    /// As for a count of modes.
    Higher,
}

impl std::fmt::Display for Direction {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if *self == Direction::Lower { "lower" } else { "higher" })
    }
}

/// What a metric will be asked to score.
pub struct Conditions<'a> {
    /// The real data.
    pub data: &'a Dataset,
    /// How many real samples are compared.
    pub real_count: i64,
    /// How many generated samples are compared.
    pub fake_count: i64,
    /// The feature network. Without one, samples are their own features.
    pub features: Option<&'a dyn FeaturesSpec>,
}

/// A score of a critic's class probabilities. Runs that classify get each one that is [described](crate::describe).
pub struct ClassifierScore {
    /// Its key in records.
    pub name: &'static str,
    /// Which way it is better.
    pub direction: Direction,
    /// From probabilities `[N, K]` and labels `[N]`.
    pub measure: fn(&Tensor, &Tensor) -> f64,
}

inventory::collect!(ClassifierScore);

/// A score of how unsure a critic is of other data. Runs with `eval.unfamiliar` get each one that is described.
pub struct UnfamiliarScore {
    /// Its key in records.
    pub name: &'static str,
    /// Which way it is better.
    pub direction: Direction,
    /// From the critic's uncertainty at each unfamiliar sample, and at each familiar one.
    pub measure: fn(&[f64], &[f64]) -> f64,
}

inventory::collect!(UnfamiliarScore);

/// The chance that one of `a` is above one of `b`, with a tie as half.
pub fn chance_above(a: &[f64], b: &[f64]) -> f64 {
    let mut b = b.to_vec();
    b.sort_by(f64::total_cmp);
    let doubled_wins = |score: &f64| b.partition_point(|it| it < score) + b.partition_point(|it| it <= score);
    a.iter().map(doubled_wins).sum::<usize>() as f64 / (2 * a.len() * b.len()) as f64
}
