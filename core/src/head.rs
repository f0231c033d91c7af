//! How classes enter the critic's score.

use tch::Tensor;

use crate::game::Value;

/// Makes a score of the critic's linear output and its class logits.
pub trait LabelHead {
    /// The score. `logits`, and the samples' one-hot `classes` if it reads them, have the class as a fifth axis.
    fn score(&self, linear: &Value, logits: &Tensor, classes: Option<&Tensor>) -> Value;

    /// Whether the score is anything but the linear output.
    fn changes_score(&self) -> bool {
        true
    }

    /// Whether it reads each sample's class, so that it needs a conditional generator and every label.
    fn reads_classes(&self) -> bool {
        false
    }

    /// Whether gradient penalties apply to the linear output alone.
    fn constrains_linear_output(&self) -> bool {
        false
    }
}
