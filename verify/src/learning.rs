//! The check that a game teaches a generator anything.

use ganzoo_core::prelude::*;

use crate::parts::DescentSpec;
use crate::rig::{Rig, TARGET};
use crate::updates::length;

const STEPS: u64 = 300;
/// The critic's rate and its updates in each step. No one pair suits every loss.
const RHYTHMS: [(f64, u64); 3] = [(1e-2, 2), (3e-3, 5), (3e-2, 3)];
const GENERATOR_RATE: f64 = 1e-2;
/// The share of the first distance that may be left.
const GOAL: f64 = 0.3;

pub fn learns_a_gaussian(rig: &Rig) -> Result<()> {
    let mut least = f64::INFINITY;
    for (lr, critic_steps) in RHYTHMS {
        let (mut rig, falling) =
            (rig.clone(), Schedule { start: Step::At(STEPS / 2), end: Step::At(STEPS), ..Schedule::default() });
        rig.spec.train.critic_steps = critic_steps;
        rig.spec.critic_sampler = DescentSpec { lr, ..DescentSpec::default() }.into();
        rig.spec.sampler = DescentSpec { lr: GENERATOR_RATE, schedule: falling }.into();
        rig.spec.speed.graphs = Some(true);
        let mut trainer = rig.trainer();
        let weights = trainer.gan.generators.network.weights.shallow_clone();
        let (start, mut average) = (distance(&weights), weights.copy());
        for _ in 0..STEPS {
            trainer.step();
            let _ = average.lerp_(&weights, 0.03);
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
    let halves = weights.chunk(2, 1);
    length(&(&halves[0] - TARGET.0)).hypot(length(&(halves[1].exp() - TARGET.1)))
}
