//! How much arithmetic a run's updates are.

use anyhow::Result;
use ganzoo_core::data::DataInfo;

use super::{CriticModel, GeneratorModel, class_count};
use crate::spec::Spec;

/// The multiplications in a pass below which a second thread, or a GPU's launches, cost more than they save.
const SMALL_PASS: i64 = 10_000_000;
/// Those below which a CPU gains by replay. A recording gives every intermediate tensor its own memory, which soon
/// outgrows the cache.
const REPLAYED_PASS: i64 = 200_000_000;

/// The weights of one generator and one critic of `spec`.
pub fn weight_count(spec: &Spec, data: &DataInfo) -> Result<i64> {
    let classes = class_count(spec, &data.classes);
    Ok(GeneratorModel::new(spec, data.shape, classes)?.layout.weight_count()
        + CriticModel::new(spec, data.shape, classes)?.layout.weight_count())
}

/// Whether an update is too little arithmetic to share among threads, or to be worth a GPU's launches.
pub fn is_small(spec: &Spec, data: &DataInfo) -> Result<bool> {
    Ok(multiplications(spec, data)? < SMALL_PASS)
}

/// Whether a CPU gains by replaying its updates.
pub(super) fn gains_by_replay(spec: &Spec, data: &DataInfo) -> Result<bool> {
    Ok(multiplications(spec, data)? < REPLAYED_PASS)
}

/// Those of one pass over vectors. A pass over images counts as endless, since a convolution reuses its weights.
fn multiplications(spec: &Spec, data: &DataInfo) -> Result<i64> {
    let samples = spec.train.batch * spec.chains.generator * spec.chains.critic;
    Ok(if data.shape.is_image() { i64::MAX } else { weight_count(spec, data)?.saturating_mul(samples) })
}
