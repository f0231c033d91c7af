//! The extragradient method.

use ganzoo_core::prelude::*;
use ganzoo_core::update::{Stage, UpdateRule, UpdateRuleSpec, UpdateSetup};

const SAVE: &str = "save";
const RETURN: &str = "return";

plugin! {
    /// The extragradient method (Gidel and others, 2019): both players take a trial step, and then move from where they
    /// were by the gradients that they found there. With `adam` it is ExtraAdam, whose moments follow both gradients.
    ///
    /// Each player takes one more gradient in a step, and a budget of critic updates counts it. On the bilinear game with
    /// a rate of η, each step multiplies the distance from the equilibrium by √(1 − η² + η⁴).
    pub struct ExtragradientSpec: Update("extragradient") {}
}

impl UpdateRuleSpec for ExtragradientSpec {
    fn stages(&self, critic_steps: u64) -> Vec<Stage> {
        let earlier = vec![Stage::Update(Turn::Critic); critic_steps as usize - 1];
        let (gradients, moves) = (Turn::BOTH.map(Stage::Gradient), Turn::BOTH.map(Stage::Apply));
        [&earlier[..], &[Stage::Act(SAVE)], &gradients, &moves, &gradients, &[Stage::Act(RETURN)], &moves].concat()
    }

    fn build(&self, setup: &UpdateSetup) -> Option<Box<dyn UpdateRule>> {
        Some(Box::new(Extragradient { saved: setup.copy_of_weights("saved") }))
    }

    fn spoils_sampling(&self) -> Option<&'static str> {
        Some(
            "undoing the trial step keeps its momentum and drops its noise, which gives the chains another temperature",
        )
    }
}

struct Extragradient {
    saved: [Tensor; 2],
}

impl UpdateRule for Extragradient {
    fn act(&mut self, action: &str, weights: &mut [Tensor; 2], _: u64) {
        for (weights, saved) in weights.iter_mut().zip(&mut self.saved) {
            if action == SAVE { saved.copy_(weights) } else { weights.copy_(saved) }
        }
    }
}
