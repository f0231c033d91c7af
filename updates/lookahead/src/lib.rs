//! Lookahead for games.

use ganzoo_core::prelude::*;
use ganzoo_core::update::{Stage, UpdateRule, UpdateRuleSpec, UpdateSetup};

plugin! {
    /// Lookahead-minmax (Chavdarova and others, 2021): every few steps, both players go back to a point between where they
    /// are and where they last did so. That cuts across the circles that a game runs in.
    pub struct LookaheadSpec: Update("lookahead") {
        /// The generator steps between two such moves.
        #[schemars(range(min = 1))]
        period: u64 = 5,
        /// The share of the way since the last one that is kept.
        #[schemars(range(min = 0, max = 1))]
        alpha: f64 = 0.5,
        /// Whether the players take their gradients at the same point, and not in turn.
        simultaneous: bool = false,
    }
}

impl UpdateRuleSpec for LookaheadSpec {
    fn stages(&self, critic_steps: u64) -> Vec<Stage> {
        let mut stages = vec![Stage::Update(Turn::Critic); critic_steps as usize - 1];
        match self.simultaneous {
            true => stages.extend([Stage::Gradient, Stage::Apply].into_iter().flat_map(|stage| Turn::BOTH.map(stage))),
            false => stages.extend(Turn::BOTH.map(Stage::Update)),
        }
        stages.push(Stage::Act("go back"));
        stages
    }

    fn build(&self, setup: &UpdateSetup) -> Option<Box<dyn UpdateRule>> {
        Some(Box::new(Lookahead { spec: self.clone(), slow: setup.copy_of_weights("slow") }))
    }

    fn spoils_sampling(&self) -> Option<&'static str> {
        Some("averaging a chain with its past shrinks its spread, so that it would be colder than its temperature")
    }
}

struct Lookahead {
    spec: LookaheadSpec,
    slow: [Tensor; 2],
}

impl UpdateRule for Lookahead {
    fn act(&mut self, _: &str, weights: &mut [Tensor; 2], step: u64) {
        if step.is_multiple_of(self.spec.period) {
            for (fast, slow) in weights.iter_mut().zip(&mut self.slow) {
                fast.copy_(&slow.lerp_(fast, self.spec.alpha));
            }
        }
    }
}
