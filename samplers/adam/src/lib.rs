//! Adam, and its optimistic form.

mod optimistic;

use ganzoo_core::prelude::*;
use ganzoo_core::sampler::Now;
use ganzoo_core::torch::{Formula, Number, RandomSource};

const HIGHEST_BETA: f64 = 0.999_999;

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
        #[schemars(inner(range(min = 0, max = HIGHEST_BETA)))]
        betas: [f64; 2] = [0.5, 0.999],
        /// How β₂ moves, as in R3GAN.
        beta2_ramp: Option<Ramp> = None,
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
        let ramp = self.beta2_ramp.clone();
        let beta2 =
            move |now: Now| ramp.as_ref().map_or(betas[1], |ramp| ramp.at(betas[1], now.step).min(HIGHEST_BETA));
        let correction = |beta: f64, update: u64| 1.0 - beta.powf(update as f64);
        let [for_eps, for_step] = [beta2.clone(), beta2.clone()];
        Box::new(Adam {
            betas,
            beta2: self.beta2_ramp.is_some().then(|| setup.scheduled(beta2)),
            mean: setup.zeros("mean"),
            square: setup.zeros("square"),
            // Both bias corrections are folded into these two scalars.
            eps: setup.scheduled(move |now| eps * correction(for_eps(now), now.update).sqrt()),
            step_size: setup.scheduled(move |now| {
                -lr * now.rate * correction(for_step(now), now.update).sqrt() / correction(betas[0], now.update)
            }),
        })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct Adam {
    betas: [f64; 2],
    /// In place of the second, if that moves.
    beta2: Option<Tensor>,
    mean: Tensor,
    square: Tensor,
    eps: Tensor,
    step_size: Tensor,
}

impl PosteriorSampler for Adam {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        let (rule, state) = (Rule(self.betas), [&*weights, &self.mean, &self.square]);
        match &self.beta2 {
            None => rule.update(state, [&gradient, &self.eps, &self.step_size]),
            Some(beta2) => rule.update(state, [&gradient, &self.eps, &self.step_size, beta2]),
        }
    }
}

#[derive(Clone, Copy)]
struct Rule([f64; 2]);

impl Rule {
    /// The next state, of which `square` is already known.
    #[inline(always)]
    fn moved<N: Number>(self, [weight, mean, square]: [N; 3], [gradient, eps, step_size]: [N; 3]) -> [N; 3] {
        let mean = mean.toward(gradient, 1.0 - self.0[0]);
        [weight.add_product(mean.clone() / (square.clone().sqrt() + eps), step_size), mean, square]
    }
}

impl Formula<3, 3> for Rule {
    #[inline(always)]
    fn next<N: Number>(self, [weight, mean, square]: [N; 3], [gradient, eps, step_size]: [N; 3]) -> [N; 3] {
        let square = square.toward(gradient.clone().square(), 1.0 - self.0[1]);
        self.moved([weight, mean, square], [gradient, eps, step_size])
    }
}

impl Formula<3, 4> for Rule {
    #[inline(always)]
    fn next<N: Number>(self, [weight, mean, square]: [N; 3], [gradient, eps, step_size, beta2]: [N; 4]) -> [N; 3] {
        let latest = gradient.clone().square();
        self.moved([weight, mean, latest.clone().add_product(square - latest, beta2)], [gradient, eps, step_size])
    }
}
