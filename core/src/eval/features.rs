//! The networks that turn samples into features.

use anyhow::{Context, Result};
use ganzoo_torch::Transfer;
use serde_json::json;
use tch::{Device, Tensor};

use crate::data::Dataset;
use crate::notes::Progress;
use crate::registry::{self, Kind, Plugin, tagged};

/// The network whose features the metrics compare.
pub trait FeaturesSpec {
    /// Fails, before any work, if it cannot take this data.
    fn check(&self, data: &Dataset) -> Result<()>;

    /// Whether it scores these images when neither the spec nor a default rule names a network.
    fn is_default_for(&self, _data: &Dataset) -> bool {
        false
    }

    /// The classes that it tells apart, if it classifies.
    fn classes(&self) -> Option<Classes> {
        None
    }

    /// Downloads what it needs, unless that is here already. It fails with [`Unavailable`] if it cannot.
    fn fetch(&self) -> Result<()> {
        Ok(())
    }

    /// Loads, downloads or trains the network.
    fn build(&self, data: &Dataset, device: Device) -> Result<Box<dyn Extractor>>;
}

/// Pretrained weights that are not on this machine, and cannot be downloaded.
#[derive(Debug)]
pub struct Unavailable(pub String);

impl std::fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// What a feature network's logits stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classes {
    /// The classes of the data being scored.
    OfTheData,
    /// Those of the data that it was trained on elsewhere.
    Foreign,
}

/// A feature network that is ready to run.
pub trait Extractor: Send {
    /// Where its features come from.
    fn provenance(&self) -> Provenance;

    /// How many samples it takes at once.
    fn batch(&self) -> i64 {
        256
    }

    /// The `[N, F]` features of samples that are on its device, in the data's units.
    fn features(&self, samples: &Tensor) -> Tensor;

    /// The `[N, K]` class logits that go with those features, if it classifies.
    fn logits(&self, _features: &Tensor) -> Option<Tensor> {
        None
    }
}

/// What a protocol records of a feature network.
#[derive(Clone, Debug)]
pub struct Provenance {
    /// A hash of its weights, and of all else that decides its features. It is the key to cached features.
    pub fingerprint: String,
    /// How images are resized for it.
    pub resize: String,
    /// Whether it is the network that published scores use.
    pub as_in_papers: bool,
}

/// The network that scores these images when none is named.
pub fn default_for(data: &Dataset) -> Result<Plugin<dyn tagged::Features>> {
    (registry::entries(Kind::Features).iter())
        .filter_map(|entry| serde_json::from_value::<Plugin<dyn tagged::Features>>(json!({"type": entry.name})).ok())
        .find(|network| network.is_default_for(data))
        .context("no feature network suits these images; name one in `eval.features`")
}

impl dyn Extractor + '_ {
    /// The features of any number of samples, a batch at a time.
    pub fn all_features(&self, samples: &Tensor, device: Device) -> Tensor {
        let _guard = tch::no_grad_guard();
        let count = samples.size()[0];
        let progress = Progress::of_part("features", count as u64);
        let mut all = None;
        for start in (0..count).step_by(self.batch() as usize) {
            crate::interrupt::poll();
            let length = self.batch().min(count - start);
            let features = self.features(&Transfer::start(&samples.narrow(0, start, length), device).queued());
            let all = all.get_or_insert_with(|| Tensor::empty([count, features.size()[1]], (features.kind(), device)));
            all.narrow(0, start, length).copy_(&features);
            progress.reach((start + length) as u64);
        }
        all.expect("there is at least one sample")
    }
}
