//! A run's random streams.

use ganzoo_core::random::derive_seed;
use ganzoo_torch::RandomSource;
use tch::Device;

use crate::spec::Spec;

/// One stream for each purpose, so that methods being compared see the same batches and latents.
///
/// Every update restarts them from its own number, so a checkpoint needs no random state.
pub struct Streams {
    seed: u64,
    /// Which real samples are in a batch.
    pub data: RandomSource,
    /// The generator's input.
    pub latents: RandomSource,
    /// Labelled batches and the classes of fakes.
    pub labels: RandomSource,
    /// Dropout, noise layers and augmentation.
    pub layers: RandomSource,
    /// What objectives and regularizers draw.
    pub penalty: RandomSource,
    /// What samplers draw.
    pub noise: RandomSource,
}

impl Streams {
    /// The streams of a run of `spec` on `device`.
    pub fn of(spec: &Spec, device: Device) -> Self {
        let make = if spec.speed.host_random { RandomSource::on_host } else { RandomSource::on_device };
        Self::new(spec.seed, device, make)
    }

    /// Streams that `make` creates on `device`: [`RandomSource::on_device`] or [`RandomSource::on_host`].
    pub fn new(seed: u64, device: Device, make: fn(u64, Device) -> RandomSource) -> Self {
        let [data, latents, labels, layers, penalty, noise] = std::array::from_fn(|_| make(0, device));
        let streams = Self { seed, data, latents, labels, layers, penalty, noise };
        streams.restart("start", 0);
        streams
    }

    /// Restarts every stream for update `index` of `player`.
    pub fn restart(&self, player: &str, index: u64) {
        let base = derive_seed(self.seed, player, index);
        for (offset, source) in (0..).zip(self.all()) {
            source.reseed(base.wrapping_add(offset));
        }
    }

    /// Every stream.
    pub fn all(&self) -> [&RandomSource; 6] {
        [&self.data, &self.latents, &self.labels, &self.layers, &self.penalty, &self.noise]
    }
}
