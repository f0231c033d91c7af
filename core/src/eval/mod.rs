//! Scoring generated samples.
//!
//! A [`Metric`] compares two [`Side`]s of a [`Trial`]. Images are first turned into vectors by an [`Extractor`].

pub mod cache;

mod evaluator;
mod features;
mod sample_space;
mod trial;

use anyhow::Result;
pub use evaluator::{Evaluator, Floor, NotFinite, check, directions, fetch};
pub use features::{Classes, Extractor, FeaturesSpec, Provenance, Unavailable};
pub use sample_space::SampleSpace;
use serde::{Deserialize, Serialize};
pub use trial::{Side, Trial};

use crate::data::Dataset;
use crate::registry::{Plugin, tagged};
use crate::schedule::Step;
use crate::{choices, options};

/// A score of generated samples, or a few that belong together.
pub trait Metric {
    /// The scores that can be ranked. One that is left out, such as a spread, is only shown.
    fn ranks(&self) -> Vec<(&'static str, Direction)>;

    /// Whether it reads features, so that images need a feature network.
    fn uses_features(&self) -> bool {
        true
    }

    /// Whether it compares samples with the whole training set, so that it cannot score a part of that set.
    fn reads_training_set(&self) -> bool {
        false
    }

    /// Each option that takes another value in this setting than the one written, for the protocol.
    fn adjusted_options(&self, _setting: &Setting) -> Vec<(&'static str, i64)> {
        Vec::new()
    }

    /// Fails, before any work, if it cannot score in this setting.
    fn check(&self, _setting: &Setting) -> Result<()> {
        Ok(())
    }

    /// Each score, by name.
    fn score(&self, trial: &Trial) -> Result<Vec<(&'static str, f64)>>;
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
pub struct Setting<'a> {
    /// The real data.
    pub data: &'a Dataset,
    /// How many real samples are compared.
    pub real_count: i64,
    /// How many generated samples are compared.
    pub fake_count: i64,
    /// The feature network. Without one, samples are their own features.
    pub features: Option<&'a dyn FeaturesSpec>,
}

choices! {
    /// The real samples that generated ones are compared with.
    pub enum RealSplit {
        /// Those that the critic sees, as in most papers.
        Train,
        /// Those that it never sees, so that copying the training set gains nothing.
        HeldOut,
    }
}

options! {
    /// When and how a run is scored.
    pub struct EvalSpec {
        /// Generator steps between two evaluations. The last step is always evaluated.
        #[schemars(range(min = 1))]
        every: Step = Step::percent(10),
        /// How many samples are scored, however many generators share them.
        #[schemars(range(min = 2, max = 1_000_000))]
        samples: i64 = 2500,
        /// The most real samples that they are compared with. From a larger set, the same random choice is always made.
        #[schemars(range(min = 2))]
        real_samples: i64 = 10_000,
        /// Where those real samples come from.
        split: RealSplit = RealSplit::Train,
        /// What is measured. An empty list turns evaluation off.
        metrics: Vec<Plugin<dyn tagged::Metric>> = Vec::new(),
        /// The feature network. Left out, it is one that suits the data, and a mixture's samples are their own features.
        features: Option<Plugin<dyn tagged::Features>> = None,
    }
}
