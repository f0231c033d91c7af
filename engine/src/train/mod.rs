//! Playing the game. [`Trainer::step`] is the place to start reading.

mod classifier;
mod critic_model;
mod ensemble;
mod fit;
mod footprint;
mod gan;
mod generator_model;
mod labels;
mod loader;
mod log;
mod losses;
mod player;
mod replay;
mod size;
mod streams;
mod trainer;
mod warm_start;

pub use classifier::{Classifier, Prediction};
pub use critic_model::{CriticModel, CriticPass};
pub use ensemble::{Draw, Ensemble};
pub use footprint::footprint;
pub use gan::{Gan, Inputs};
pub use generator_model::GeneratorModel;
pub use labels::{class_count, labelled_rows};
pub use log::Divergence;
pub use losses::{Losses, Terms};
pub use player::{Members, Player};
pub use size::{is_small, weight_count};
pub use streams::Streams;
pub use trainer::{Phase, Trainer};

use anyhow::{Result, ensure};

use ganzoo_core::nn::Layout;

/// The most weights that one player's chains may have together.
const MAX_WEIGHTS: i64 = 1_000_000_000;

fn check_size(layout: &Layout, chains: i64) -> Result<()> {
    let count = layout.weight_count().saturating_mul(chains);
    ensure!(count <= MAX_WEIGHTS, "its chains have {count} weights together, and the limit is {MAX_WEIGHTS}");
    Ok(())
}
