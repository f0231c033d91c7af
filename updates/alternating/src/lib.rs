//! The usual order of updates.

use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Fallback, Kind};
use ganzoo_core::update::{Stage, UpdateRuleSpec};

plugin! {
    /// The critic takes `train.critic_steps` updates, and then the generator takes one against the critic as it now is.
    ///
    /// On the bilinear game it circles the equilibrium, and comes neither nearer nor further.
    pub struct Alternating: Update("alternating") {}
}

ganzoo_core::inventory::submit!(Fallback(Kind::Update, "alternating"));

impl UpdateRuleSpec for Alternating {
    fn stages(&self, critic_steps: u64) -> Vec<Stage> {
        [vec![Stage::Update(Turn::Critic); critic_steps as usize], vec![Stage::Update(Turn::Generator)]].concat()
    }
}
