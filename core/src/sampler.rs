//! The rules that turn a gradient into a move.

use ganzoo_torch::RandomSource;
use tch::{Kind, Tensor};

use crate::schedule::Schedule;
use crate::state::State;

/// Moves a player's weights. An optimizer is a sampler whose posterior is a point.
///
/// Weights and gradients are `[chains, P]`, and the gradient is that of the mean loss over a batch.
pub trait PosteriorSampler {
    /// Moves `weights` in place. It may overwrite `gradient`.
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, noise: &RandomSource);

    /// Hears that the objective moved the `proposed` weights back to `allowed`.
    fn deflect(&mut self, _proposed: &Tensor, _allowed: &Tensor) {}

    /// Named numbers to log, each `[chains]`.
    fn diagnostics(&self) -> Vec<(&'static str, Tensor)> {
        Vec::new()
    }
}

/// The options of a [`PosteriorSampler`].
pub trait SamplerSpec {
    /// Makes the sampler.
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler>;

    /// How its rate changes.
    fn schedule(&self) -> &Schedule;

    /// Which of its states are kept as samples of the posterior. An optimizer keeps none.
    fn keeping(&self) -> Option<Keeping> {
        None
    }
}

/// When weights are kept as posterior samples.
#[derive(Clone, Copy, Debug)]
pub struct Keeping {
    /// None is kept up to this step.
    pub burn_in: u64,
    /// Steps between two samples.
    pub every: u64,
    /// The most that a chain holds. The oldest makes way.
    pub most: u64,
}

/// Where a run stands at an update.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    /// Generator steps finished.
    pub step: u64,
    /// This player's updates, counting this one.
    pub update: u64,
    /// The schedule's share of the full rate.
    pub rate: f64,
    /// Whether the schedule allows noise.
    pub sampling: bool,
}

type Rule = Box<dyn Fn(Now) -> f64>;

/// What a sampler is built from.
pub struct SamplerSetup {
    /// `[chains, P]`.
    pub shape: [i64; 2],
    /// The number of real samples, which scales a posterior.
    pub data_count: i64,
    state: State,
    scheduled: Vec<(Tensor, Rule)>,
}

impl SamplerSetup {
    /// Zeros in the shape of the weights, which are checkpointed. Change them only in place.
    pub fn zeros(&self, name: &str) -> Tensor {
        self.state.full(name, &self.shape, 0.0, Kind::Float)
    }

    /// One number for each chain, `[chains, 1]`, which is checkpointed. Change it only in place.
    pub fn per_chain(&self, name: &str, initial: f64) -> Tensor {
        self.state.full(name, &[self.shape[0], 1], initial, Kind::Float)
    }

    /// A scalar tensor that holds `rule(now)` at each update. A plain number would freeze under graph replay.
    pub fn scheduled(&mut self, rule: impl Fn(Now) -> f64 + 'static) -> Tensor {
        let scalar = Tensor::zeros([], (Kind::Float, self.state.device()));
        self.scheduled.push((scalar.shallow_clone(), Box::new(rule)));
        scalar
    }
}

/// A sampler with its schedule.
pub struct ScheduledSampler {
    /// The sampler.
    pub inner: Box<dyn PosteriorSampler>,
    schedule: Schedule,
    scheduled: Vec<(Tensor, Rule)>,
}

impl ScheduledSampler {
    /// Builds a sampler for weights of `shape`, which is `[chains, P]`.
    pub fn new(spec: &dyn SamplerSpec, state: State, shape: [i64; 2], data_count: i64) -> Self {
        let mut setup = SamplerSetup { shape, data_count, state, scheduled: Vec::new() };
        let sampler = spec.build(&mut setup);
        Self { inner: sampler, schedule: spec.schedule().clone(), scheduled: setup.scheduled }
    }

    /// Sets the scheduled numbers for the next update, after `step` generator steps and `updates` of this player's.
    pub fn prepare(&mut self, step: u64, updates: u64) {
        let now =
            Now { step, update: updates + 1, rate: self.schedule.rate(step), sampling: self.schedule.samples(step) };
        for (scalar, rule) in &mut self.scheduled {
            let _ = scalar.fill_(rule(now));
        }
    }
}
