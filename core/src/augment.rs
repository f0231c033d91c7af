//! Random changes to what the critic sees.

use anyhow::Result;
use ganzoo_torch::RandomSource;
use tch::Tensor;

use crate::data::Shape;

/// A random change, applied to real and fake samples alike as the critic's first layer.
pub trait Augmentation {
    /// Refuses data that it cannot change.
    fn check(&self, shape: Shape) -> Result<()>;

    /// Changes `[N, D]` or `[N, H, W, C]` samples, each in its own way. Penalties differentiate this twice.
    fn apply(&self, samples: &Tensor, random: &RandomSource) -> Tensor;
}
