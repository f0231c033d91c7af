//! The check that a loss teaches a generator anything.

use ganzoo_core::game::Turn;
use ganzoo_core::prelude::*;

use super::arena::{Arena, TARGET};
use super::players::gaussians;
use crate::updates::{Updater, length};

const STEPS: u64 = 300;
/// The critic's rate and its updates in each step. No one pair suits every loss.
const RHYTHMS: [(f64, usize); 3] = [(1e-2, 2), (3e-3, 5), (3e-2, 3)];
const GENERATOR_RATE: f64 = 1e-2;
/// The share of the first distance that may be left.
const GOAL: f64 = 0.3;

pub fn learns_a_gaussian(spec: &dyn ObjectiveSpec) -> Result<()> {
    let mut least = f64::INFINITY;
    for (rate, critic_updates) in RHYTHMS {
        let mut arena = Arena::new(spec, 1, 1);
        arena.turns = [vec![Turn::Critic; critic_updates], vec![Turn::Generator]].concat();
        arena.critics.rate = rate;
        let (start, mut average) = (distance(&arena.generators.weights), arena.generators.weights.copy());
        for step in 0..STEPS {
            arena.generators.rate = GENERATOR_RATE * f64::min(1.0, 2.0 * (1.0 - step as f64 / STEPS as f64));
            arena.advance(step..step + 1);
            let _ = average.lerp_(&arena.generators.weights, 0.03);
        }
        least = least.min(distance(&average) / start);
        if least < GOAL {
            return Ok(());
        }
    }
    ensure!(least.is_finite(), "training diverges at every rate that was tried");
    bail!("after {STEPS} steps at its best rate, the generator is {least:.2} times as far from the data as it started")
}

/// The exact Wasserstein-2 distance from the real Gaussian.
fn distance(weights: &Tensor) -> f64 {
    let (mean, deviation) = gaussians(weights);
    length(&(mean - TARGET.0)).hypot(length(&(deviation - TARGET.1)))
}
