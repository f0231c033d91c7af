//! Scoring generated samples.

use crate::options;
use crate::registry::{Plugin, tagged};
use crate::schedule::Step;

/// A score of generated samples.
pub trait Metric {}

/// The network whose features the metrics compare.
pub trait FeaturesSpec {}

options! {
    /// When and how a run is scored.
    pub struct EvalSpec {
        /// Generator steps between two evaluations. The last step is always evaluated.
        #[schemars(range(min = 1))]
        every: Step = Step::percent(10),
        /// How many samples are scored, however many generators share them.
        #[schemars(range(min = 2, max = 1_000_000))]
        samples: i64 = 2500,
        /// What is measured. An empty list turns evaluation off.
        metrics: Vec<Plugin<dyn tagged::Metric>> = Vec::new(),
        /// The feature network for images. Vectors are their own features.
        features: Option<Plugin<dyn tagged::Features>> = None,
    }
}
