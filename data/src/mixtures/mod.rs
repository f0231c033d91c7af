//! Generated data whose modes are known.

mod gaussians;
mod subspaces;

use std::sync::Arc;

use ganzoo_core::data::{Dataset, Modes, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_core::torch::RandomSource;

use crate::splits;

/// The most numbers that a generated split holds.
const MOST_NUMBERS: i64 = 1 << 28;

/// A distribution made of known modes.
trait Mixture: Modes + 'static {
    fn dimensions(&self) -> i64;

    /// One sample from each of `modes`, as f64 `[N, D]`.
    fn draw(&self, modes: &Tensor, random: &RandomSource) -> Tensor;

    /// `count` training samples and as many held-out ones, labelled by mode.
    fn into_dataset(self, count: i64, seed: u64) -> Result<Dataset>
    where
        Self: Sized,
    {
        let numbers = count * self.dimensions();
        ensure!(numbers <= MOST_NUMBERS, "count × dimensions is {numbers}, and the limit is {MOST_NUMBERS}");
        let shares = self.shares();
        let [train, held_out] = ["training data", "held-out data"].map(|purpose| {
            let random = stream(seed, purpose, Device::Cpu);
            let modes = apportion(&shares, count).index_select(0, &random.permutation(count));
            Split { samples: self.draw(&modes, &random), labels: Some(modes) }
        });
        let names = (0..shares.len()).map(|mode| mode.to_string()).collect();
        Ok(Dataset {
            columns: match self.dimensions() {
                2 => vec!["x".into(), "y".into()],
                dimensions => splits::numbered_columns(dimensions),
            },
            modes: Some(Arc::new(self)),
            ..splits::dataset(train, Some(held_out), names)
        })
    }
}

/// The mode of each of `count` samples, so that every mode has its share to within one sample.
fn apportion(shares: &[f64], count: i64) -> Tensor {
    let positions = (Tensor::arange(count, (Kind::Double, Device::Cpu)) + 0.5) / count as f64;
    positions.bucketize(&Tensor::from_slice(shares).cumsum(0, None), false, true)
}

/// The nearest mode and the distance from it, by `distances`, which maps f64 `[N, D]` to `[N, modes]`.
fn nearest_by(samples: &Tensor, distances: impl Fn(&Tensor) -> Tensor) -> (Tensor, Tensor) {
    let nearest = |rows: &Tensor| distances(&rows.to_device(Device::Cpu).to_kind(Kind::Double)).min_dim(1, false);
    let (distances, modes): (Vec<_>, Vec<_>) = samples.split(4096, 0).iter().map(nearest).unzip();
    (Tensor::cat(&modes, 0).to_device(samples.device()), Tensor::cat(&distances, 0).to_device(samples.device()))
}
