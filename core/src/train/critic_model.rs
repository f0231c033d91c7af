//! A critic plugin, with the layers that turn its features into a score and class logits.

use std::rc::Rc;

use anyhow::{Result, ensure};
use tch::{Kind, Tensor};

use crate::data::Shape;
use crate::game::{Judge, Samples, Value, Verdict};
use crate::model::Critic;
use crate::nn::{Init, Layout, Linear, Mode, Network, NormKind};
use crate::registry::{Plugin, tagged};
use crate::spec::{Head, Spec};

/// The critic's architecture, apart from any weights.
pub struct CriticModel {
    model: Box<dyn Critic>,
    augment: Vec<Plugin<dyn tagged::Augmentation>>,
    output: Linear,
    classifier: Option<(Head, Linear)>,
    /// Its tensors.
    pub layout: Rc<Layout>,
    /// Where the last layer's weights start.
    pub head_offset: i64,
}

impl CriticModel {
    /// Builds the critic of `spec` for samples of `shape`.
    pub fn new(spec: &Spec, shape: Shape, classes: i64) -> Result<Self> {
        let mut layout = Layout { spectral: spec.critic.norm() == NormKind::Spectral, ..Layout::default() };
        let model = spec.critic.build(&mut layout, shape)?;
        let (head_offset, width) = (layout.weight_count(), model.width());
        let output = Linear::new(&mut layout, "score", width, 1);
        let classifier = spec.labels.as_ref().map(|labels| {
            let init = Init::Uniform((width as f64).powf(-0.5));
            (labels.head, Linear::with_init(&mut layout, "classes", [width, classes], init, Some(Init::Constant(0.0))))
        });
        ensure!(!layout.mixes_samples() || spec.train.batch > 1, "batch norm needs a `train.batch` of 2 or more");
        super::check_size(&layout, spec.chains.critic)?;
        Ok(Self { model, augment: spec.augment.clone(), output, classifier, layout: layout.into(), head_offset })
    }

    /// From `[1 or chains, N, ...]` to the linear output `[chains, N, 1]` and, with labels, logits `[chains, N, K]`.
    pub fn outputs(&self, network: &Network, mode: Mode, samples: &Tensor) -> Vec<Tensor> {
        let mut samples = samples.shallow_clone();
        if let Some(random) = mode.training {
            for augmentation in &self.augment {
                samples = augmentation.apply(&samples.flatten(0, 1), random).reshape_as(&samples);
            }
        }
        network.run(mode, &samples, None, |pass, samples| {
            let features = self.model.features(pass, samples);
            let mut exact = *pass;
            exact.mode.precision = Kind::Float;
            let layers = std::iter::once(&self.output).chain(self.classifier.iter().map(|(_, layer)| layer));
            layers.map(|layer| layer.forward(&exact, &features)).collect()
        })
    }

    fn verdict(&self, samples: &Samples, output: Tensor, logits: Option<Tensor>) -> Verdict {
        let output = Value::new(output);
        let (Some((head, _)), Some(all)) = (&self.classifier, &logits) else {
            return Verdict { score: output, constrained: None, logits };
        };
        let weighted = |weights: &Tensor| Value::new((weights * all).sum_dim_intlist(-1, false, None));
        let score = match head {
            Head::Linear => output.clone(),
            Head::KPlusOne => weighted(&all.softmax(-1, None)) - &output,
            Head::FakeClass => Value::new(all.logsumexp([-1], false)) - &output,
            Head::Projection => {
                weighted(samples.classes().expect("with a projection, all samples have classes")) + &output
            }
        };
        Verdict { score, constrained: (*head == Head::KPlusOne).then_some(output), logits }
    }
}

/// The critics with their weights, ready to score.
pub struct Panel<'a> {
    /// The architecture.
    pub model: &'a CriticModel,
    /// The weights.
    pub network: &'a Network,
    /// How passes behave. Only real samples update running statistics.
    pub mode: Mode<'a>,
}

impl Judge for Panel<'_> {
    fn chains(&self) -> i64 {
        self.network.chains()
    }

    fn judge(&self, sets: &[&Samples], real: bool) -> Vec<Verdict> {
        let flat: Vec<Tensor> = sets.iter().map(|set| set.tensor().flatten(1, 3)).collect();
        // No batch may shape another's scores. Batch norm keeps them apart itself, and other such layers need a pass for each.
        let size = sets[0].axes()[3];
        let batches = match self.model.layout.couples_batch {
            true => flat.iter().flat_map(|set| set.split(size, 1)).collect(),
            false => vec![concatenate(&flat)],
        };
        let passes: Vec<Vec<Tensor>> = (batches.iter().enumerate())
            .map(|(index, batch)| {
                let mode = Mode {
                    tracking: self.mode.tracking.filter(|_| real && index == 0),
                    batches: batch.size()[1] / size,
                    ..self.mode
                };
                self.model.outputs(self.network, mode, batch)
            })
            .collect();
        let counts: Vec<i64> = flat.iter().map(|set| set.size()[1]).collect();
        let by_set = |output: usize| {
            let parts: Vec<Tensor> = passes.iter().map(|pass| pass[output].shallow_clone()).collect();
            if sets.len() == 1 { vec![concatenate(&parts)] } else { concatenate(&parts).split_with_sizes(&counts, 1) }
        };
        let (outputs, logits) = (by_set(0), self.model.classifier.as_ref().map(|_| by_set(1)));
        (sets.iter().enumerate())
            .map(|(index, set)| {
                let [_, apart, pooled, batch] = set.axes();
                let logits = logits.as_ref().map(|logits| logits[index].unflatten(1, [apart, pooled, batch]));
                self.model.verdict(set, outputs[index].view([-1, apart, pooled, batch]), logits)
            })
            .collect()
    }
}

fn concatenate(parts: &[Tensor]) -> Tensor {
    if let [only] = parts { only.shallow_clone() } else { Tensor::cat(parts, 1) }
}
