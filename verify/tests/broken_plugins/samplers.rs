use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;
use ganzoo_verify::{Check, assert_conforms};

use crate::assert_fails;

choices! {
    pub enum Fault { None, HalfNoise, NoDataCount, Climbs, LostMomentum, SharedClipping, HostDecay }
}

plugin! {
    /// Langevin dynamics with momentum, and one fault.
    pub struct LangevinSpec: Sampler("langevin") {
        fault: Fault = Fault::None,
        lr: f64 = 1e-2,
        temperature: f64 = 1.0,
        schedule: Schedule = Schedule::default(),
    }
}

impl SamplerSpec for LangevinSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let variance = self.lr * self.temperature / setup.data_count as f64;
        let variance = match self.fault {
            Fault::HalfNoise => variance / 2.0,
            Fault::NoDataCount => self.lr * self.temperature,
            _ => variance,
        };
        Box::new(Langevin { spec: self.clone(), velocity: setup.zeros("velocity"), deviation: variance.sqrt() })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    fn keeping(&self) -> Option<Keeping> {
        Some(Keeping { burn_in: 500, every: 10, most: 10 })
    }
}

struct Langevin {
    spec: LangevinSpec,
    velocity: Tensor,
    deviation: f64,
}

impl PosteriorSampler for Langevin {
    fn step(&mut self, weights: &mut Tensor, mut gradient: Tensor, noise: &RandomSource) {
        match self.spec.fault {
            Fault::Climbs => gradient *= -1.0,
            Fault::SharedClipping => gradient *= (gradient.norm().reciprocal() * 30.0).clamp_max(1.0),
            Fault::HostDecay => self.spec.lr *= 0.99999,
            _ => {}
        }
        let velocity = &self.velocity * 0.5 - gradient * self.spec.lr + noise.normal(&weights.size()) * self.deviation;
        *weights += &velocity;
        if self.spec.fault == Fault::LostMomentum {
            self.velocity = velocity;
        } else {
            self.velocity.copy_(&velocity);
        }
    }
}

#[track_caller]
fn assert_caught(fault: &str, checks: &[Check], words: &str) {
    assert_fails(&format!("{{type: langevin, fault: {fault}}}"), checks, words);
}

#[test]
fn the_sound_version_passes() {
    assert_conforms("langevin");
}

#[test]
fn noise_of_the_wrong_size_gives_the_wrong_variance() {
    assert_caught("half-noise", &[Check::Samples], "to 0.5");
    assert_caught("no-data-count", &[Check::Samples], "times the posterior's variance");
}

#[test]
fn a_step_along_the_gradient_does_not_minimise() {
    assert_caught("climbs", &[Check::Minimises], "as far from the minimum");
}

#[test]
fn a_tensor_that_is_replaced_leaves_the_checkpoint() {
    assert_caught("lost-momentum", &[Check::Resume], "differs from an unbroken one");
}

#[test]
fn clipping_by_the_norm_of_all_chains_leaks() {
    assert_caught("shared-clipping", &[Check::Chains], "chain 1 changes");
}

#[test]
fn a_rate_that_changes_on_the_host_would_freeze() {
    assert_caught("host-decay", &[Check::Resume, Check::Replay], "differs from an unbroken one");
}
