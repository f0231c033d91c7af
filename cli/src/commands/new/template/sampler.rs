//! The `template-name` sampler.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Descent with momentum: `m ← (m + g)/2`, then `θ ← θ − lr · m`.
    pub struct TemplateNameSpec: Sampler("template-name") {
        /// The rate.
        #[schemars(range(min = 0))]
        lr: f64 = 1e-2,
        /// How the rate changes.
        schedule: Schedule = Schedule::default(),
    }
    recommends "defaults.yaml"
}

impl SamplerSpec for TemplateNameSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let lr = self.lr;
        let step_size = setup.scheduled(move |now| lr * now.rate);
        Box::new(Descent { momentum: setup.zeros("momentum"), step_size })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct Descent {
    momentum: Tensor,
    step_size: Tensor,
}

impl PosteriorSampler for Descent {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        *weights -= self.momentum.lerp_(&gradient, 0.5) * &self.step_size;
    }
}
