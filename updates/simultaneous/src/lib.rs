//! Simultaneous updates.

use ganzoo_core::prelude::*;
use ganzoo_core::update::{Stage, UpdateRuleSpec};

plugin! {
    /// Both players take their gradients at the same point, and then both move. Any further critic steps come first.
    ///
    /// On the bilinear game with a rate of η, each step multiplies the distance from the equilibrium by √(1 + η²).
    pub struct Simultaneous: Update("simultaneous") {}
}

impl UpdateRuleSpec for Simultaneous {
    fn stages(&self, critic_steps: u64) -> Vec<Stage> {
        let earlier = vec![Stage::Update(Turn::Critic); critic_steps as usize - 1];
        [&earlier[..], &Turn::BOTH.map(Stage::Gradient), &Turn::BOTH.map(Stage::Apply)].concat()
    }
}
