//! RMSprop.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::{Formula, Number, RandomSource};

plugin! {
    /// RMSprop (Tieleman and Hinton, 2012), step for step as in PyTorch.
    ///
    /// ```text
    /// v ← αv + (1 − α)g²        θ ← θ − lr · g / (√v + eps)
    /// ```
    pub struct RmspropSpec: Sampler("rmsprop") {
        /// The rate.
        #[schemars(range(min = 0))]
        lr: f64 = 2e-4,
        /// The decay of the mean square.
        #[schemars(range(min = 0, max = 0.999_999))]
        alpha: f64 = 0.99,
        /// Keeps the divisor above 0.
        #[schemars(extend("exclusiveMinimum" = 0))]
        eps: f64 = 1e-8,
        /// How the rate changes.
        schedule: Schedule = Schedule::default(),
    }
    recommends "defaults.yaml"
}

impl SamplerSpec for RmspropSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let Self { lr, alpha, eps, .. } = *self;
        Box::new(Rmsprop {
            rule: Rule { alpha, eps },
            square: setup.zeros("square"),
            step_size: setup.scheduled(move |now| -lr * now.rate),
        })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct Rmsprop {
    rule: Rule,
    square: Tensor,
    step_size: Tensor,
}

impl PosteriorSampler for Rmsprop {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        self.rule.update([weights, &self.square], [&gradient, &self.step_size]);
    }
}

#[derive(Clone, Copy)]
struct Rule {
    alpha: f64,
    eps: f64,
}

impl Formula<2, 2> for Rule {
    #[inline(always)]
    fn next<N: Number>(self, [weight, square]: [N; 2], [gradient, step_size]: [N; 2]) -> [N; 2] {
        let square = square.toward(gradient.clone().square(), 1.0 - self.alpha);
        [weight.add_product(gradient / (square.clone().sqrt() + self.eps), step_size), square]
    }
}
