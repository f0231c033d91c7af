//! Playing the game. [`Trainer::step`] is the place to start reading.

mod classifier;
mod critic_model;
mod critics;
mod ensemble;
mod feed;
mod footprint;
mod gan;
mod generator_model;
mod labels;
mod log;
mod player;
mod replay;
mod trainer;
mod witness;

pub use classifier::{Classifier, Prediction};
pub use critic_model::{CriticModel, Panel};
pub use critics::Critics;
pub use ensemble::{Draw, Ensemble};
pub use footprint::footprint;
pub use gan::{Gan, is_small, weight_count};
pub use generator_model::GeneratorModel;
pub use labels::{class_count, labelled_rows, one_hot};
pub use log::{Divergence, Log, Row};
pub use player::{Members, Player};
pub use trainer::Trainer;
pub use witness::Witness;

use anyhow::{Result, ensure};

use crate::nn::Layout;

/// The most weights that one player's chains may have together.
const MAX_WEIGHTS: i64 = 1_000_000_000;

fn check_size(layout: &Layout, chains: i64) -> Result<()> {
    let count = layout.weight_count().saturating_mul(chains);
    ensure!(count <= MAX_WEIGHTS, "its chains have {count} weights together, and the limit is {MAX_WEIGHTS}");
    Ok(())
}
