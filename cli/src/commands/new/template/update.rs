//! The `template-name` update rule.

use ganzoo_core::prelude::*;
use ganzoo_core::update::{Stage, UpdateRuleSpec};

plugin! {
    /// The generator moves first, and the critic then takes its `train.critic_steps` updates.
    pub struct TemplateNameSpec: Update("template-name") {}
    recommends "defaults.yaml"
}

impl UpdateRuleSpec for TemplateNameSpec {
    fn stages(&self, critic_steps: u64) -> Vec<Stage> {
        [vec![Stage::Update(Turn::Generator)], vec![Stage::Update(Turn::Critic); critic_steps as usize]].concat()
    }
}
