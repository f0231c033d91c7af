//! The checks of a sampler, on a quadratic whose posterior is known.
//!
//! They set the options `lr`, `temperature`, `prior_std` and `schedule`, for a sampler that has them.

use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::sampler::ScheduledSampler;
use ganzoo_core::serde_json::{Value as Json, json};
use ganzoo_core::state::State;
use ganzoo_core::tch::{self, Device, Kind};
use ganzoo_core::torch::RandomSource;

use crate::Check;
use crate::Report;
use crate::subject::{STEPS, Subject};
use crate::updates::{Updater, keeps_chains_apart, length, replays, resumes};

type Spec = Plugin<dyn tagged::Sampler>;

const CHAINS: i64 = 2;
/// Each is shared by this many weights of a chain, so that a variance is soon measured well.
const CURVATURES: [f64; 2] = [1.0, 4.0];
const COPIES: i64 = 500;
const BOTTOM: f64 = 0.5;
const DATA_COUNT: i64 = 100;
/// No one rate suits every sampler.
const RATES: [f64; 8] = [1e-2, 3e-3, 3e-2, 1e-3, 0.1, 3e-4, 0.3, 1e-4];
/// How far a variance may be from the true one, as a share of it.
const TOLERANCE: f64 = 0.1;

pub fn check(subject: &Subject, report: &mut Report) -> Result<()> {
    let spec: Spec = subject.spec(&json!({}))?;
    let make = || Bowl::new(&spec, DATA_COUNT);
    let runs = || {
        make().advance(0..2);
        Ok(())
    };
    if !report.run(Check::Runs, runs) {
        return Ok(());
    }
    if report.run(Check::Resume, || resumes(make)) {
        report.run(Check::Chains, || keeps_chains_apart(make, "chain", 5));
    }
    report.run(Check::Replay, || replays(make()));
    if report.passed() && report.run(Check::Minimises, || minimises(subject)) && spec.keeping().is_some() {
        report.run(Check::Samples, || samples(subject));
    }
    Ok(())
}

/// The sampler with `changes`, at each rate.
fn at_each_rate(subject: &Subject, mut changes: Json) -> impl Iterator<Item = Result<Spec>> {
    RATES.iter().take(if subject.has("lr") { RATES.len() } else { 1 }).map(move |rate| {
        changes["lr"] = json!(rate);
        subject.spec(&changes)
    })
}

fn minimises(subject: &Subject) -> Result<()> {
    let mut least = f64::INFINITY;
    for spec in at_each_rate(subject, json!({"temperature": 0})) {
        // So much data leaves nothing of a prior or of noise.
        let mut bowl = Bowl::new(&spec?, 1_000_000_000);
        let start = length(&bowl.offsets());
        bowl.advance(0..STEPS);
        least = least.min(length(&bowl.offsets()) / start);
        if least < 0.05 {
            return Ok(());
        }
    }
    bail!("after {STEPS} updates at its best rate, it is {least:.2} times as far from the minimum as it started")
}

fn samples(subject: &Subject) -> Result<()> {
    let changes = json!({"temperature": 1, "prior_std": 1000, "schedule": {"type": "constant"}});
    let mut outcomes = Vec::new();
    for spec in at_each_rate(subject, changes) {
        let mut bowl = Bowl::new(&spec?, DATA_COUNT);
        bowl.advance(0..STEPS);
        let squares = (0..10).map(|round| {
            bowl.advance(STEPS + 20 * round..STEPS + 20 * (round + 1));
            (bowl.offsets().square() * &bowl.curvatures).view([CHAINS, -1, COPIES])
        });
        // The true variance is 1 / (N × curvature). Two curvatures keep a wrong sampler from passing by luck.
        let ratios = squares.sum::<Tensor>().mean_dim([0, 2].as_slice(), false, None) * (DATA_COUNT as f64 / 10.0);
        let [low, high] = [ratios.min(), ratios.max()].map(|ratio| ratio.double_value(&[]));
        if low > 1.0 - TOLERANCE && high < 1.0 + TOLERANCE {
            return Ok(());
        }
        outcomes.extend((low.is_finite() && high.is_finite()).then_some((low, high)));
    }
    // Where the two agree best, the chain has settled and its step is small.
    let settled = outcomes.into_iter().min_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (low, high) = settled.context("at temperature 1 it diverges at every rate")?;
    bail!("at temperature 1, its samples have {low:.2} to {high:.2} times the posterior's variance")
}

/// A sampler on the mean loss `½ Σ curvature × (weight − BOTTOM)²`.
struct Bowl {
    state: State,
    weights: Tensor,
    curvatures: Tensor,
    sampler: ScheduledSampler,
    noise: RandomSource,
}

impl Bowl {
    fn new(spec: &Spec, data_count: i64) -> Self {
        let curvatures =
            Tensor::from_slice(&CURVATURES).to_kind(Kind::Float).repeat_interleave_self_int(COPIES, 0, None);
        let (state, shape) = (State::new(Device::Cpu), [CHAINS, curvatures.size()[0]]);
        let noise = stream(0, "start", Device::Cpu);
        let weights = state.add("chain.weights", &(noise.normal(&shape) * 0.1));
        let sampler = ScheduledSampler::new(&**spec, state.scope("chain.sampler"), shape, data_count);
        Self { state, weights, curvatures, sampler, noise }
    }

    fn offsets(&self) -> Tensor {
        &self.weights - BOTTOM
    }
}

impl Updater for Bowl {
    fn state(&self) -> &State {
        &self.state
    }

    fn prepare(&mut self, index: u64) {
        self.sampler.prepare(index, index);
        self.noise.reseed(index);
    }

    fn compute(&mut self) {
        let _guard = tch::no_grad_guard();
        let gradient = self.offsets() * &self.curvatures;
        self.sampler.inner.step(&mut self.weights, gradient, &self.noise);
    }
}
