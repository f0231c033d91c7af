//! Adam with a guess at the next gradient.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::{Formula, Number, RandomSource};

plugin! {
    /// Optimistic Adam (Daskalakis and others, 2018): it takes two of Adam's steps, and takes back the one before.
    ///
    /// ```text
    /// u = m/(1 − β₁ᵗ) / (√(v/(1 − β₂ᵗ)) + eps),   with Adam's moments m and v
    /// θ ← θ − lr · (2u − u_before)
    /// ```
    ///
    /// It damps a game's circling as the extragradient method does, with one gradient a step.
    pub struct OptimisticAdamSpec: Sampler("optimistic-adam") {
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

impl SamplerSpec for OptimisticAdamSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let Self { lr, betas, eps, .. } = *self;
        Box::new(OptimisticAdam {
            rule: Rule { betas, eps },
            state: ["mean", "square", "direction"].map(|name| setup.zeros(name)),
            corrections: betas.map(|beta| setup.scheduled(move |now| 1.0 / (1.0 - beta.powf(now.update as f64)))),
            step_size: setup.scheduled(move |now| -lr * now.rate),
        })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

struct OptimisticAdam {
    rule: Rule,
    state: [Tensor; 3],
    /// What each moment is multiplied by, to undo its start at 0.
    corrections: [Tensor; 2],
    step_size: Tensor,
}

impl PosteriorSampler for OptimisticAdam {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        let ([mean, square, before], [first, second]) = (&self.state, &self.corrections);
        self.rule.update([weights, mean, square, before], [&gradient, first, second, &self.step_size]);
    }
}

#[derive(Clone, Copy)]
struct Rule {
    betas: [f64; 2],
    eps: f64,
}

impl Formula<4, 4> for Rule {
    #[inline(always)]
    fn next<N: Number>(
        self,
        [weight, mean, square, before]: [N; 4],
        [gradient, first, second, step_size]: [N; 4],
    ) -> [N; 4] {
        let mean = mean.toward(gradient.clone(), 1.0 - self.betas[0]);
        let square = square.toward(gradient.square(), 1.0 - self.betas[1]);
        let direction = mean.clone() * first / ((square.clone() * second).sqrt() + self.eps);
        [weight.add_product(direction.clone() * 2.0 - before, step_size), mean, square, direction]
    }
}
