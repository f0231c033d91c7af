//! Gradient descent with momentum.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Stochastic gradient descent with momentum, step for step as in PyTorch.
    ///
    /// ```text
    /// v ← μv + g        θ ← θ − lr · v
    /// ```
    pub struct SgdSpec: Sampler("sgd") {
        /// The rate.
        #[schemars(range(min = 0))]
        lr: f64 = 1e-2,
        /// The share of the velocity that is kept, μ.
        #[schemars(range(min = 0, max = 1))]
        momentum: f64 = 0.5,
        /// How the rate changes.
        schedule: Schedule = Schedule::default(),
    }
    recommends "defaults.yaml"
}

impl SamplerSpec for SgdSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let Self { lr, momentum, .. } = *self;
        Box::new(Sgd {
            momentum,
            velocity: setup.zeros("velocity"),
            step_size: setup.scheduled(move |now| -lr * now.rate),
        })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct Sgd {
    momentum: f64,
    velocity: Tensor,
    step_size: Tensor,
}

impl PosteriorSampler for Sgd {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        let _ = weights.addcmul_(&self.velocity.g_mul_scalar_(self.momentum).g_add_(&gradient), &self.step_size);
    }
}
