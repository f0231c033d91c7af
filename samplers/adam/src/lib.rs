//! Adam, and its optimistic form.

mod optimistic;

use ganzoo_core::prelude::*;
use ganzoo_core::torch::{Formula, Number, RandomSource};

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
            step_size: setup.scheduled(move |now| {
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
    step_size: Tensor,
}

impl PosteriorSampler for Adam {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        Rule(self.betas).update([weights, &self.mean, &self.square], [&gradient, &self.eps, &self.step_size]);
    }
}

#[derive(Clone, Copy)]
struct Rule([f64; 2]);

impl Formula<3, 3> for Rule {
    #[inline(always)]
    fn next<N: Number>(self, [weight, mean, square]: [N; 3], [gradient, eps, step_size]: [N; 3]) -> [N; 3] {
        let mean = mean.toward(gradient.clone(), 1.0 - self.0[0]);
        let square = square.toward(gradient.square(), 1.0 - self.0[1]);
        [weight.add_product(mean.clone() / (square.clone().sqrt() + eps), step_size), mean, square]
    }
}
