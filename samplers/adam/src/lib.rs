//! Adam.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Adam (Kingma and Ba, 2015), step for step as in PyTorch.
    ///
    /// ```text
    /// m ← β₁m + (1 − β₁)g        v ← β₂v + (1 − β₂)g²
    /// θ ← θ − lr · m/(1 − β₁ᵗ) / (√(v/(1 − β₂ᵗ)) + eps)
    /// ```
    pub struct AdamSpec: Sampler("adam") {
        /// The rate.
        #[schemars(range(min = 0))]
        lr: f64 = 2e-4,
        /// The decays of the two moments.
        #[schemars(inner(range(min = 0, max = 0.999_999)))]
        betas: [f64; 2] = [0.5, 0.999],
        /// Keeps the divisor above 0.
        #[schemars(extend("exclusiveMinimum" = 0))]
        eps: f64 = 1e-8,
        /// How the rate changes.
        schedule: Schedule = Schedule::default(),
    }
    recommends "defaults.yaml"
}

impl SamplerSpec for AdamSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let Self { lr, betas, eps, .. } = *self;
        let correction = |beta: f64, update: u64| 1.0 - beta.powf(update as f64);
        Box::new(Adam {
            betas,
            mean: setup.zeros("mean"),
            square: setup.zeros("square"),
            // Both bias corrections are folded into these two scalars.
            eps: setup.scheduled(move |now| eps * correction(betas[1], now.update).sqrt()),
            stride: setup.scheduled(move |now| {
                -lr * now.rate * correction(betas[1], now.update).sqrt() / correction(betas[0], now.update)
            }),
        })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct Adam {
    betas: [f64; 2],
    mean: Tensor,
    square: Tensor,
    eps: Tensor,
    stride: Tensor,
}

impl PosteriorSampler for Adam {
    fn step(&mut self, weights: &mut Tensor, mut gradient: Tensor, _: &RandomSource) {
        let _ = self.mean.lerp_(&gradient, 1.0 - self.betas[0]);
        let _ = self.square.lerp_(&gradient.g_mul_(&gradient.shallow_clone()), 1.0 - self.betas[1]);
        let divisor = self.square.sqrt_out(&gradient).g_add_(&self.eps).g_div_(&self.stride);
        let _ = weights.addcdiv_(&self.mean, &divisor);
    }
}
