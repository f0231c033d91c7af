//! A small critic and generator, and the optimizer that moves them.

use std::cell::Cell;

use ganzoo_core::game::{Judge, Verdict};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::state::State;
use ganzoo_core::tch::{Device, Kind};

/// The numbers in a sample.
pub const WIDTH: i64 = 12;
const HIDDEN: i64 = 32;
/// A critic's weights: the hidden layer's matrix and bias, then the last layer's.
const SIZES: [i64; 4] = [WIDTH * HIDDEN, HIDDEN, HIDDEN, 1];

/// `[chains, P]` weights, moved by RMSprop with momentum.
pub struct Player {
    pub weights: Tensor,
    pub rate: f64,
    momentum: Tensor,
    square: Tensor,
}

impl Player {
    pub fn critics(state: &State, chains: i64) -> Self {
        Self::new(state, stream(0, "critics", Device::Cpu).normal(&[chains, SIZES.iter().sum()]) * 0.25)
    }

    /// Each is a mean and a log deviation for each number of a sample, and starts near the unit Gaussian.
    pub fn generators(state: &State, chains: i64) -> Self {
        Self::new(state, stream(0, "generators", Device::Cpu).normal(&[chains, 2 * WIDTH]) * 0.1)
    }

    fn new(state: &State, weights: Tensor) -> Self {
        let zeros = |name: &str| state.full(name, &weights.size(), 0.0, Kind::Float);
        Self {
            momentum: zeros("gradient"),
            square: zeros("squared gradient"),
            weights: state.add("weights", &weights),
            rate: 3e-3,
        }
    }

    /// The weights as a leaf that a loss can be differentiated by.
    pub fn leaf(&self) -> Tensor {
        self.weights.detach().set_requires_grad(true)
    }

    pub fn step(&mut self, gradient: &Tensor) {
        let _ = self.momentum.lerp_(gradient, 0.5);
        let _ = self.square.lerp_(&gradient.square(), 0.1);
        self.weights -= &self.momentum / (self.square.sqrt() + 1e-8) * self.rate;
    }
}

/// The mean and the deviation of each generator, each `[generators, 1, WIDTH]`.
pub fn gaussians(weights: &Tensor) -> (Tensor, Tensor) {
    let weights = weights.unsqueeze(1);
    (weights.narrow(2, 0, WIDTH), weights.narrow(2, WIDTH, WIDTH).exp())
}

/// Critics with one hidden layer.
pub struct Critics {
    pub weights: Tensor,
    /// What is added to the scores of the real samples, and to all other scores.
    pub offsets: [f64; 2],
    /// Whether anything asked for a gradient with respect to the samples.
    pub differentiated: Cell<bool>,
}

impl Critics {
    /// Zeroes the last layer of `weights`, so that every score is 0.
    pub fn flatten(weights: &Tensor) {
        let _ = weights.slice(1, SIZES[0] + SIZES[1], None, 1).zero_();
    }
}

impl Judge for Critics {
    fn chains(&self) -> i64 {
        self.weights.size()[0]
    }

    fn judge(&self, sets: &[&Samples], real: bool) -> Vec<Verdict> {
        let parts = self.weights.unsqueeze(1).split_with_sizes(SIZES, 2);
        let verdicts = sets.iter().enumerate().map(|(index, set)| {
            self.differentiated.set(self.differentiated.get() || set.tensor().requires_grad());
            let [own, apart, pooled, batch] = set.axes();
            let hidden =
                set.tensor().reshape([own, -1, WIDTH]).matmul(&parts[0].reshape([-1, WIDTH, HIDDEN])) + &parts[1];
            // A smooth rectifier, since finite differences of an input gradient would jump at a kink.
            let hidden = (hidden * 4.0).silu() / 4.0;
            let scores = hidden.matmul(&parts[2].transpose(1, 2)) + &parts[3];
            let offset = self.offsets[usize::from(!real || index > 0)];
            Verdict {
                score: Value::new(scores.view([-1, apart, pooled, batch]) + offset),
                constrained: None,
                logits: None,
            }
        });
        verdicts.collect()
    }
}
