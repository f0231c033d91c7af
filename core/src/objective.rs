//! The losses of the game.

use anyhow::Result;
use tch::Tensor;

use crate::data::Shape;
use crate::game::{Game, Loss, Turn, Value};
pub use crate::setup::Setup;

/// The two players' losses, each to be minimised.
pub trait Objective {
    /// What the critic minimises.
    fn critic_loss(&self, game: &Game) -> Loss;

    /// What the generator minimises.
    fn generator_loss(&self, game: &Game) -> Loss;

    /// The critic's weights moved back into the allowed set, if there is one. It runs after each critic update.
    fn project(&self, _weights: &Tensor) -> Option<Tensor> {
        None
    }

    /// The distance between real and fake that the critic witnesses, if the objective is one.
    fn distance(&self, _game: &Game) -> Option<Estimate> {
        None
    }
}

/// A distance of the form `gap / √scale`. Both parts are means, so they can be averaged over batches.
pub struct Estimate {
    /// The mean score of real samples less that of fakes.
    pub gap: Value,
    /// The squared size of the critic, in the norm that the objective holds at 1.
    pub scale: Value,
}

impl Estimate {
    /// The gap and the scale, read back.
    pub fn parts(&self) -> [f64; 2] {
        [&self.gap, &self.scale].map(Value::to_number)
    }

    /// The distance over `count` batches, from the sums of their [parts](Estimate::parts). A flat critic sees none.
    pub fn pooled([gap, scale]: [f64; 2], count: usize) -> f64 {
        if scale > 0.0 { gap / (scale * count as f64).sqrt() } else { 0.0 }
    }

    /// The sums of the parts of some batches.
    pub fn sums(batches: &[[f64; 2]]) -> [f64; 2] {
        [0, 1].map(|part| batches.iter().map(|parts| parts[part]).sum())
    }

    /// The gap that a critic of slope 1 would give, from the slope between real and fake: a Wasserstein estimate.
    pub fn per_unit_slope(game: &Game) -> Self {
        let gap = game.real_scores().mean() - game.fake_scores().mean();
        Self { gap, scale: game.gradient(&game.between()).squared_norm().mean() }
    }
}

/// The options of an [`Objective`].
pub trait ObjectiveSpec {
    /// Makes the objective.
    fn build(&self, setup: &Setup) -> Box<dyn Objective>;

    /// What it asks of the rest of the spec.
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// The terms that hold part of themselves constant on purpose. `ganzoo verify` does not compare their gradients
    /// with finite differences.
    fn stops_gradient(&self) -> &[&str] {
        &[]
    }

    /// Whether [`Objective::distance`] is a length, which grows with the data's units.
    fn measures_length(&self) -> bool {
        false
    }

    /// How many numbers the critic's last layer gives for a sample. The score is their mean.
    fn outputs(&self) -> i64 {
        1
    }

    /// Whether it reads the critic's features or outputs in place of its score. A label head that changes the score
    /// would then have no effect, and is refused.
    fn bypasses_score(&self) -> bool {
        false
    }

    /// What is wrong with its options, beyond their types and bounds: the dotted key of each, and the message.
    fn faults(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// A term that is added to any objective's loss. It implements the methods of its [turns](RegularizerSpec::turns).
pub trait Regularizer {
    /// The critic's term.
    fn critic_loss(&self, _game: &Game) -> Loss {
        Loss::default()
    }

    /// The generator's term.
    fn generator_loss(&self, _game: &Game) -> Loss {
        Loss::default()
    }
}

/// The options of a [`Regularizer`].
pub trait RegularizerSpec {
    /// Makes the regularizer.
    fn build(&self, setup: &Setup) -> Box<dyn Regularizer>;

    /// The players whose losses it adds to.
    fn turns(&self) -> &[Turn] {
        &[Turn::Critic]
    }

    /// Refuses data that it cannot work on.
    fn check(&self, _shape: Shape) -> Result<()> {
        Ok(())
    }

    /// Whether it reads class logits, so that it needs a `labels` block.
    fn reads_logits(&self) -> bool {
        false
    }

    /// Whether it reads [`Output::frozen`](crate::game::Output::frozen), which is otherwise not worked out.
    fn reads_frozen_features(&self) -> bool {
        false
    }

    /// What it asks of the rest of the spec.
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// The terms that hold part of themselves constant on purpose. `ganzoo verify` does not compare their gradients
    /// with finite differences.
    fn stops_gradient(&self) -> &[&str] {
        &[]
    }
}

/// What a loss asks of the rest of the spec. A spec that cannot give it is refused before training.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Each score must depend on its own sample alone, as it must for [`Game::gradient`]. This rules out batch norm.
    pub independent_scores: bool,
}
