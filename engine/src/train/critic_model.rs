//! A critic plugin, with the layers that turn its features into a score and class logits.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ganzoo_core::augment::Augmentation;
use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::game::{Output, Samples, Scorer, Turn, Value};
use ganzoo_core::model::Critic;
use ganzoo_core::nn::{Init, Layout, Linear, Mode, Network, NormKind, Pass};
use ganzoo_core::registry::{Plugin, tagged};
use tch::{Device, Kind, Tensor};

use crate::spec::Spec;

/// What a pass of the critic gives for each sample. If it scores patches, the first three are means over them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reading {
    Features,
    /// The last layer's output.
    Vector,
    Logits,
    PatchScores,
    FrozenFeatures,
}

type Readings = BTreeMap<Reading, Tensor>;

/// The critic's architecture, apart from any weights.
pub struct CriticModel {
    model: Box<dyn Critic>,
    last_layer: Linear,
    classifier: Option<(Plugin<dyn tagged::Head>, Linear)>,
    /// How many samples are one input.
    pack: i64,
    reads_frozen_features: bool,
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
        let reads_frozen_features = spec.regularizers.iter().any(|it| it.reads_frozen_features());
        Ok(Self { model, last_layer, classifier, pack, reads_frozen_features, layout: layout.into(), head_offset })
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

    /// From `[1 or chains, N, ...]` to the readings that this critic has, each `[chains, N, _]`.
    pub(super) fn run(&self, network: &Network, mode: Mode, inputs: &Tensor) -> Readings {
        let names = OnceCell::new();
        let tensors = network.run(mode, inputs, None, |pass, inputs| {
            let readings = self.read(pass, inputs);
            names.get_or_init(|| Vec::from_iter(readings.keys().copied()));
            readings.into_values().collect()
        });
        names.into_inner().into_iter().flatten().zip(tensors).collect()
    }

    fn read(&self, pass: &Pass, inputs: &Tensor) -> Readings {
        let (mut features, frozen) = match self.reads_frozen_features {
            true => self.model.with_frozen_features(pass, inputs),
            false => (self.model.features(pass, inputs), None),
        };
        let mut readings = Readings::from_iter(frozen.map(|frozen| (Reading::FrozenFeatures, frozen)));
        let mut exact = *pass;
        exact.mode.precision = Kind::Float;
        if features.dim() == 3 && !self.layout.stackable {
            let outputs = self.last_layer.forward(&exact, &features.flatten(0, 1));
            readings.insert(Reading::PatchScores, outputs.mean_dim(1, false, None).view([-1, features.size()[1]]));
            features = features.mean_dim(1, false, None);
        }
        readings.insert(Reading::Vector, self.last_layer.forward(&exact, &features));
        readings.extend(self.classifier.iter().map(|(_, layer)| (Reading::Logits, layer.forward(&exact, &features))));
        readings.insert(Reading::Features, features);
        readings
    }

    /// Changes whenever a field of the plugin does.
    pub(super) fn digest(&self) -> u64 {
        ganzoo_torch::digest_of_fields(&*self.model)
    }

    /// `readings` are those of `samples`, with the four axes of a game.
    fn output(&self, samples: &Samples, mut readings: Readings, turn: Turn) -> Output {
        let (vector, logits) = (readings[&Reading::Vector].shallow_clone(), readings.remove(&Reading::Logits));
        let linear =
            Value::new(if vector.size()[4] == 1 { vector.squeeze_dim(4) } else { vector.mean_dim(4, false, None) });
        let scored = |linear: &Value| match (&self.classifier, &logits) {
            (Some((head, _)), Some(logits)) => head.score(linear, logits, samples.classes()),
            _ => linear.clone(),
        };
        let free_axis = if turn == Turn::Critic { 1 } else { 2 };
        let patches =
            readings.get(&Reading::PatchScores).map(|scores| Value::new(scores.transpose(free_axis, 4).squeeze_dim(4)));
        let constrained = match &self.classifier {
            Some((head, _)) if head.constrains_linear_output() => Some(linear.clone()),
            _ => patches.as_ref().map(|_| scored(&linear)),
        };
        let score = scored(patches.as_ref().unwrap_or(&linear));
        let features = Samples::new(readings[&Reading::Features].shallow_clone());
        let frozen = readings.remove(&Reading::FrozenFeatures).map(Samples::new);
        Output { score, constrained, features, frozen, vector: Samples::new(vector), logits }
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
        let passes: Vec<Readings> = (batches.iter().enumerate())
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
        let by_set = |name: &Reading| {
            let whole = concatenate(&passes.iter().map(|pass| pass[name].shallow_clone()).collect::<Vec<_>>());
            (*name, if sets.len() == 1 { vec![whole] } else { whole.split_with_sizes(&counts, 1) })
        };
        let readings: Vec<(Reading, Vec<Tensor>)> = passes[0].keys().map(by_set).collect();
        let output = |(index, set): (usize, &&Samples)| {
            let own = readings.iter().map(|(name, parts)| (*name, parts[index].unflatten(1, &set.axes()[1..])));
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
