//! How a sampler's rate, or another setting, changes over a run.

use std::borrow::Cow;
use std::f64::consts::PI;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::choices;
use crate::options;

/// A generator step. A spec may give it as a share of the run, such as `50%`, which resolving makes absolute.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    /// A step number.
    At(u64),
    /// A percentage of `train.steps`.
    Share(String),
}

impl Step {
    /// This percentage of the run.
    pub fn percent(share: u32) -> Self {
        Step::Share(format!("{share}%"))
    }

    /// The step number, in a resolved spec.
    pub fn get(&self) -> u64 {
        match self {
            Step::At(step) => *step,
            Step::Share(share) => panic!("the step `{share}` was never resolved"),
        }
    }
}

impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "step".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["integer", "string"], "format": "step", "minimum": 0, "pattern": "^[0-9.]+ ?%$"})
    }
}

choices! {
    /// The shape of a schedule.
    pub enum Curve {
        /// The full rate throughout.
        Constant,
        /// A straight fall from `start` to `end`.
        Linear,
        /// Half a cosine from `start` to `end`.
        Cosine,
        /// Half a cosine in every `period`, with noise and kept samples only late in each cycle.
        Cyclical,
    }
}

options! {
    /// How the rate changes. Past `end`, it stays at `floor` times the full rate.
    pub struct Schedule {
        /// Its shape.
        r#type: Curve = Curve::Linear,
        /// The step at which the rate starts to fall.
        start: Step = Step::percent(50),
        /// The step at which it stops falling.
        end: Step = Step::percent(100),
        /// The share of the full rate that it falls to.
        #[schemars(range(min = 0, max = 1))]
        floor: f64 = 0.02,
        /// The length of a cycle.
        period: Step = Step::percent(25),
        /// The share of each cycle that explores without noise.
        #[schemars(range(min = 0, max = 1))]
        explore: f64 = 0.75,
    }
}

impl Schedule {
    /// The share of the full rate at `step`, which counts from 0.
    pub fn rate(&self, step: u64) -> f64 {
        let (start, end) = (self.start.get(), self.end.get());
        let fallen = (step.saturating_sub(start) as f64 / end.saturating_sub(start).max(1) as f64).min(1.0);
        let height = match self.r#type {
            Curve::Constant => return 1.0,
            Curve::Linear => 1.0 - fallen,
            Curve::Cosine => half_cosine(fallen),
            Curve::Cyclical => half_cosine(self.phase(step)),
        };
        self.floor + (1.0 - self.floor) * height
    }

    /// Whether a sampler adds noise, and may keep samples, at `step`.
    pub fn samples(&self, step: u64) -> bool {
        self.r#type != Curve::Cyclical || self.phase(step) >= self.explore
    }

    /// The length of its cycles, if it has any.
    pub fn cycle(&self) -> Option<u64> {
        (self.r#type == Curve::Cyclical).then(|| self.period.get().max(1))
    }

    fn phase(&self, step: u64) -> f64 {
        self.cycle().map_or(0.0, |period| (step % period) as f64 / period as f64)
    }
}

options! {
    /// Moves a setting along half a cosine, from its own value at step 0. Past `end` it holds.
    pub struct Ramp {
        /// The value that it moves to.
        #[schemars(range(min = 0))]
        to: f64 = 0.0,
        /// The step at which it arrives.
        end: Step = Step::percent(100),
    }
}

impl Ramp {
    /// The value at `step` of a setting that starts at `first`.
    pub fn at(&self, first: f64, step: u64) -> f64 {
        self.to + (first - self.to) * half_cosine((step as f64 / self.end.get().max(1) as f64).min(1.0))
    }
}

/// From 1 at 0, to 0 at 1.
fn half_cosine(progress: f64) -> f64 {
    (1.0 + (PI * progress).cos()) / 2.0
}
