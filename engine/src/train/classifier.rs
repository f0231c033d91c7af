//! Predicting classes with a run's critics.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, ensure};
use tch::{Device, Kind, Tensor};

use super::critic_model::Reading;
use super::{CriticModel, Gan};
use ganzoo_core::eval::ClassifierScore;
use ganzoo_core::nn::{Mode, Network};
use ganzoo_core::units::Units;

/// Samples in one pass of a CPU, and of all the critics together on a GPU.
const CPU_PASS: i64 = 256;
const GPU_PASS: i64 = 1024;

/// The critics that stand for a run, as a classifier.
pub struct Classifier {
    model: Rc<CriticModel>,
    members: Network,
    units: Units,
}

/// What a [`Classifier`] makes of `N` samples.
pub struct Prediction {
    /// `[N, K]`, averaged over the critics.
    pub probabilities: Tensor,
    /// The entropy of each row, in nats.
    pub uncertainty: Tensor,
    /// The part of that entropy that is due to the critics disagreeing.
    pub disagreement: Tensor,
}

impl Classifier {
    /// A copy of the critics of `gan`, which must have been trained on labels.
    pub fn of(gan: &Gan) -> Result<Self> {
        let trained = gan.spec.labels.as_ref().is_some_and(|it| it.critic_weight > 0.0 || it.head.reads_classes());
        ensure!(trained, "this run has no classifier: its spec needs a `labels` block with a `critic_weight` above 0");
        gan.critic_model.load(gan.state.device())?;
        let members = gan.critics.members().network;
        Ok(Self { model: gan.critic_model.clone(), members, units: gan.data.units.clone() })
    }

    /// Each critic's class probabilities, as `[critics, N, K]`, for samples that are in the data's units.
    pub fn each(&self, samples: &Tensor) -> Tensor {
        Tensor::cat(&self.passes(samples).collect::<Vec<_>>(), 1)
    }

    fn passes(&self, samples: &Tensor) -> impl Iterator<Item = Tensor> {
        let device = self.members.weights.device();
        let per_pass = if device.is_cuda() { (GPU_PASS / self.members.chains()).max(1) } else { CPU_PASS };
        samples.split(per_pass, 0).into_iter().map(move |chunk| {
            ganzoo_core::interrupt::poll();
            let input = self.units.to_network(&chunk.to_device(device)).unsqueeze(0);
            let readings = tch::no_grad(|| self.model.run(&self.members, Mode::EVALUATE, &input));
            readings[&Reading::Logits].softmax(-1, Kind::Double).to_device(Device::Cpu)
        })
    }

    /// Classifies samples that are in the data's units.
    pub fn predict(&self, samples: &Tensor) -> Prediction {
        let entropy = |probabilities: &Tensor| probabilities.special_entr().sum_dim_intlist(-1, false, None);
        let (means, entropies): (Vec<_>, Vec<_>) = (self.passes(samples))
            .map(|each| (each.mean_dim(0, false, None), entropy(&each).mean_dim(0, false, None)))
            .unzip();
        let probabilities = Tensor::cat(&means, 0);
        let uncertainty = entropy(&probabilities);
        Prediction {
            disagreement: (&uncertainty - Tensor::cat(&entropies, 0)).clamp_min(0.0),
            probabilities,
            uncertainty,
        }
    }
}

impl Prediction {
    /// Every [`ClassifierScore`], over the samples whose label is not -1.
    pub fn scores(&self, labels: &Tensor) -> BTreeMap<&'static str, f64> {
        let known = labels.ge(0).nonzero().view([-1]);
        if known.numel() == 0 {
            return BTreeMap::new();
        }
        let (probabilities, labels) = (self.probabilities.index_select(0, &known), labels.index_select(0, &known));
        let scores = inventory::iter::<ClassifierScore>();
        scores.map(|score| (score.name, (score.measure)(&probabilities, &labels))).collect()
    }
}
