//! A critic plugin, with the layers that turn its features into a score and class logits.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ganzoo_core::augment::Augmentation;
use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::game::{Output, Samples, Scorer, Turn, Value};
use ganzoo_core::model::Critic;
use ganzoo_core::nn::{Init, Layout, Linear, Mode, Network, NormKind};
use ganzoo_core::registry::{Plugin, tagged};
use tch::{Device, Kind, Tensor};

use crate::spec::Spec;

/// The places of the results of [`CriticModel::run`].
const FEATURES: usize = 0;
const VECTOR: usize = 1;
pub(super) const LOGITS: usize = 2;

/// The critic's architecture, apart from any weights.
pub struct CriticModel {
    model: Box<dyn Critic>,
    last_layer: Linear,
    classifier: Option<(Plugin<dyn tagged::Head>, Linear)>,
    /// How many samples are one input.
    pack: i64,
    /// Its tensors.
    pub layout: Rc<Layout>,
    /// Where the last layer's weights start.
    pub head_offset: i64,
}

impl CriticModel {
    /// Builds the critic of `spec` for samples of `shape`.
    pub fn new(spec: &Spec, shape: Shape, classes: i64) -> Result<Self> {
        let mut layout = Layout { spectral: spec.critic.norm() == NormKind::Spectral, ..Layout::default() };
        let pack = spec.critic.pack();
        let packed = match shape {
            Shape::Vector(length) => Shape::Vector(pack * length),
            Shape::Image { channels, height, width } => Shape::Image { channels: pack * channels, height, width },
        };
        let model = spec.critic.build(&mut layout, packed)?;
        let (head_offset, width) = (layout.weight_count(), model.width());
        let (usual, zero) = (Init::Uniform((width as f64).powf(-0.5)), Init::Constant(0.0));
        let (init, bias) = model.last_layer_init().map_or((usual, usual), |own| (own, zero));
        let last_layer = Linear::with_init(&mut layout, "score", [width, spec.objective.outputs()], init, Some(bias));
        let classifier = spec.labels.as_ref().map(|labels| {
            let layer = Linear::with_init(&mut layout, "classes", [width, classes], init, Some(zero));
            (labels.head.clone(), layer)
        });
        let least = 2 * pack;
        ensure!(
            !layout.mixes_samples() || spec.train.batch >= least,
            "it uses a batch's statistics, as batch norm does, and needs a `train.batch` of {least} or more"
        );
        super::check_size(&layout, spec.chains.critic)?;
        Ok(Self { model, last_layer, classifier, pack, layout: layout.into(), head_offset })
    }

    /// Downloads the frozen weights of the critic of `spec`, so that a run that cannot have them never starts.
    pub fn fetch(spec: &Spec, data: &Dataset) -> Result<()> {
        Self::new(spec, data.shape(), super::class_count(spec, &data.classes))?.load(Device::Cpu)
    }

    /// Brings its frozen weights to `device`, if it has any. They may have to be downloaded.
    pub fn load(&self, device: Device) -> Result<()> {
        self.model.load(device)
    }

    /// Joins each few samples of a batch into one input.
    pub fn packed(&self, samples: Samples) -> Samples {
        if self.pack == 1 { samples } else { samples.map(|tensor| pack(tensor, 3, self.pack)) }
    }

    /// From `[1 or chains, N, ...]` to features, the last layer's output and, with labels, logits, each `[chains, N, _]`.
    ///
    /// If the critic scores patches, those are the means over the patches, and each patch's score comes next. Any frozen
    /// features come last.
    pub(super) fn run(&self, network: &Network, mode: Mode, inputs: &Tensor) -> Vec<Tensor> {
        network.run(mode, inputs, None, |pass, inputs| {
            let (mut features, frozen) = self.model.with_frozen_features(pass, inputs);
            let mut exact = *pass;
            exact.mode.precision = Kind::Float;
            let mut patch_scores = None;
            if features.dim() == 3 && !self.layout.stackable {
                let outputs = self.last_layer.forward(&exact, &features.flatten(0, 1));
                patch_scores = Some(outputs.mean_dim(1, false, None).view([-1, features.size()[1]]));
                features = features.mean_dim(1, false, None);
            }
            let layers = std::iter::once(&self.last_layer).chain(self.classifier.iter().map(|(_, layer)| layer));
            let outputs: Vec<Tensor> = layers.map(|layer| layer.forward(&exact, &features)).collect();
            std::iter::once(features).chain(outputs).chain(patch_scores).chain(frozen).collect()
        })
    }

    /// Changes whenever a field of the plugin does.
    pub(super) fn digest(&self) -> u64 {
        ganzoo_torch::digest_of_fields(&*self.model)
    }

    /// `results` are those of [`CriticModel::run`] for `samples`, with the four axes of a game.
    fn output(&self, samples: &Samples, mut results: Vec<Tensor>, turn: Turn) -> Output {
        let frozen = results.pop_if(|_| self.model.has_frozen_features()).map(Samples::new);
        let (vector, mut rest) = (&results[VECTOR], results[LOGITS..].iter());
        let logits = self.classifier.as_ref().and_then(|_| rest.next()).map(Tensor::shallow_clone);
        let linear =
            Value::new(if vector.size()[4] == 1 { vector.squeeze_dim(4) } else { vector.mean_dim(4, false, None) });
        let scored = |linear: &Value| match (&self.classifier, &logits) {
            (Some((head, _)), Some(logits)) => head.score(linear, logits, samples.classes()),
            _ => linear.clone(),
        };
        let free_axis = if turn == Turn::Critic { 1 } else { 2 };
        let patches = rest.next().map(|scores| Value::new(scores.transpose(free_axis, 4).squeeze_dim(4)));
        let constrained = match &self.classifier {
            Some((head, _)) if head.constrains_linear_output() => Some(linear.clone()),
            _ => patches.as_ref().map(|_| scored(&linear)),
        };
        let score = scored(patches.as_ref().unwrap_or(&linear));
        let [features, vector] = [FEATURES, VECTOR].map(|place| Samples::new(results[place].shallow_clone()));
        Output { score, constrained, features, frozen, vector, logits }
    }
}

/// Joins each `count` samples along `axis` into one, whose last axis is that many times as long.
fn pack(samples: &Tensor, axis: i64, count: i64) -> Tensor {
    samples.unflatten(axis, [-1, count]).movedim(axis + 1, -2).flatten(-2, -1)
}

/// The inverse of [`pack`] along axis 0.
fn unpack(packs: &Tensor, count: i64) -> Tensor {
    packs.unflatten(-1, [count, -1]).movedim(-2, 1).flatten(0, 1)
}

/// The critics with their weights, ready to score.
#[derive(Clone, Copy)]
pub struct CriticPass<'a> {
    /// The architecture.
    pub model: &'a CriticModel,
    /// The weights.
    pub network: &'a Network,
    /// What inputs go through while training.
    pub augmentations: &'a [Box<dyn Augmentation>],
    /// How passes behave. Only real samples update running statistics.
    pub mode: Mode<'a>,
    /// Whose update it is, which decides the axis of any patches.
    pub turn: Turn,
}

impl CriticPass<'_> {
    /// Augments each sample of `[1 or chains, N, ...]` inputs on its own, though they be packs.
    fn augmented(&self, inputs: &Tensor) -> Tensor {
        let Some(random) = self.mode.training.filter(|_| !self.augmentations.is_empty()) else {
            return inputs.shallow_clone();
        };
        let samples = unpack(&inputs.flatten(0, 1), self.model.pack);
        let changed =
            self.augmentations.iter().fold(samples, |samples, augmentation| augmentation.apply(&samples, random));
        pack(&changed, 0, self.model.pack).reshape_as(inputs)
    }
}

impl Scorer for CriticPass<'_> {
    fn chains(&self) -> i64 {
        self.network.chains()
    }

    fn score(&self, sets: &[&Samples], real: bool) -> Vec<Output> {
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
                self.model.run(self.network, mode, &self.augmented(batch))
            })
            .collect();
        let counts: Vec<i64> = flat.iter().map(|set| set.size()[1]).collect();
        let by_set = |place: usize| {
            let whole = concatenate(&passes.iter().map(|pass| pass[place].shallow_clone()).collect::<Vec<_>>());
            if sets.len() == 1 { vec![whole] } else { whole.split_with_sizes(&counts, 1) }
        };
        let results: Vec<Vec<Tensor>> = (0..passes[0].len()).map(by_set).collect();
        let output = |(index, set): (usize, &&Samples)| {
            let own = results.iter().map(|result| result[index].unflatten(1, &set.axes()[1..]));
            self.model.output(set, own.collect(), self.turn)
        };
        sets.iter().enumerate().map(output).collect()
    }

    fn score_plainly(&self, samples: &Samples) -> Output {
        Self { mode: Mode::EVALUATE, ..*self }.score(&[samples], false).remove(0)
    }

    fn last_layer(&self) -> Samples {
        let weights = self.network.read(Mode::EVALUATE, |pass| self.model.last_layer.weight(pass).select(-1, 0));
        Samples::new(weights.view([self.chains(), 1, 1, 1, -1]))
    }
}

fn concatenate(parts: &[Tensor]) -> Tensor {
    if let [only] = parts { only.shallow_clone() } else { Tensor::cat(parts, 1) }
}
