//! An optimizer that steps by signs.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Lion: each weight moves by the rate, against the sign of a blend of its gradient and its momentum.
    pub struct LionSpec: Sampler("lion") {
        /// The rate.
        #[schemars(range(min = 0))]
        lr: f64 = 1e-4,
        /// How the rate changes.
        schedule: Schedule = Schedule::default(),
    }
}

impl SamplerSpec for LionSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let lr = self.lr;
        Box::new(Lion { momentum: setup.zeros("momentum"), stride: setup.scheduled(move |now| lr * now.rate) })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct Lion {
    momentum: Tensor,
    stride: Tensor,
}

impl PosteriorSampler for Lion {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        *weights -= self.momentum.lerp(&gradient, 0.1).sign() * &self.stride;
        let _ = self.momentum.lerp_(&gradient, 0.01);
    }
}
