//! The order in which the players take their gradients and move.

use tch::Tensor;

use crate::game::Turn;
use crate::state::State;

/// One part of a generator step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The player takes its gradient on a fresh batch, and moves by it.
    Update(Turn),
    /// The player takes its gradient on a fresh batch, and holds it.
    Gradient(Turn),
    /// The player's sampler moves it by the gradient that it holds.
    Apply(Turn),
    /// The rule [acts](UpdateRule::act) on the weights, and is told this name.
    Act(&'static str),
}

/// The options of an [`UpdateRule`].
pub trait UpdateRuleSpec {
    /// The stages of every generator step, given `train.critic_steps`.
    fn stages(&self, critic_steps: u64) -> Vec<Stage>;

    /// Makes the rule, if any of its stages acts.
    fn build(&self, _setup: &UpdateSetup) -> Option<Box<dyn UpdateRule>> {
        None
    }

    /// Why a sampler's chains would no longer draw from their posterior, if they would not. Such a pair is refused.
    fn spoils_sampling(&self) -> Option<&'static str> {
        None
    }
}

/// What an update rule does to the weights itself. It is never replayed, so it may branch on the step.
pub trait UpdateRule {
    /// Changes the critics' and the generators' `weights` in place, during generator step `step`, which counts from 1.
    fn act(&mut self, action: &str, weights: &mut [Tensor; 2], step: u64);
}

/// What an update rule is built from.
pub struct UpdateSetup<'a> {
    state: State,
    weights: [&'a Tensor; 2],
}

impl<'a> UpdateSetup<'a> {
    /// For the critics' and the generators' `weights`.
    pub fn new(state: State, weights: [&'a Tensor; 2]) -> Self {
        Self { state, weights }
    }

    /// A copy of the critics' and the generators' first weights, which is checkpointed. Change it only in place.
    pub fn copy_of_weights(&self, name: &str) -> [Tensor; 2] {
        Turn::BOTH.map(|turn| self.state.add(&format!("{name}.{turn}"), self.weights[turn as usize]))
    }
}
