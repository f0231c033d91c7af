//! Both players, with all their state.

use std::rc::Rc;

use anyhow::Result;
use ganzoo_torch::RandomSource;
use tch::{Device, Kind, Tensor};

use super::{CriticModel, Critics, GeneratorModel, Player, Row, class_count, one_hot};
use crate::checkpoint::{Checkpoint, Header};
use crate::data::{DataInfo, Shape};
use crate::game::{Game, Loss, Samples, Turn};
use crate::nn::Mode;
use crate::random::Streams;
use crate::spec::Spec;
use crate::state::State;

/// The multiplications in a pass below which waking a second thread costs more than it saves.
const SMALL_PASS: i64 = 10_000_000;

/// A run's networks and state. It needs no data, so a checkpoint alone restores it.
pub struct Gan {
    /// The run.
    pub spec: Spec,
    /// Its data.
    pub data: DataInfo,
    /// Every tensor that changes.
    pub state: State,
    /// Generator steps finished.
    pub step: u64,
    /// The generator's architecture.
    pub model: Rc<GeneratorModel>,
    /// The generators' weights.
    pub generators: Player,
    /// The critics.
    pub critics: Critics,
    /// The running sum of the classes' shares, for a conditional generator.
    pub(super) class_bounds: Option<Tensor>,
    varying_columns: Option<Tensor>,
}

impl Gan {
    /// The run at step 0.
    pub fn new(spec: Spec, data: DataInfo, device: Device) -> Result<Self> {
        let state = State::new(device);
        let model = GeneratorModel::new(&spec, data.shape, class_count(&spec, &data.classes))?;
        let (chains, sampler, classes) = (spec.chains.generator, &*spec.sampler, model.layout.classes);
        let mut generators = Player::new("generator", &model.layout, chains, sampler, &state, spec.seed, data.count);
        generators.remember(&spec, sampler, &state.scope("generator"), true);
        Ok(Self {
            critics: Critics::new(&spec, &data, &state)?,
            class_bounds: (classes > 0).then(|| state.full("class_bounds", &[classes], 1.0, Kind::Float)),
            varying_columns: data.units.varying_columns().map(|mask| mask.to_device(device)),
            model: model.into(),
            step: 0,
            spec,
            data,
            state,
            generators,
        })
    }

    /// The run that `checkpoint` holds.
    pub fn restore(checkpoint: &Checkpoint, device: Device) -> Result<Self> {
        let mut gan = Self::new(checkpoint.header.spec.clone(), checkpoint.header.data.clone(), device)?;
        gan.continue_from(checkpoint)?;
        Ok(gan)
    }

    /// Takes up the state and the step of `checkpoint`.
    pub fn continue_from(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.step = checkpoint.header.step;
        self.state.restore(&checkpoint.tensors)?;
        [&mut self.generators, &mut self.critics.player].into_iter().for_each(|it| it.drop_early_samples(self.step));
        Ok(())
    }

    /// The run as it stands, after `seconds` of training. It shares the state's tensors.
    pub fn checkpoint(&self, seconds: f64) -> Checkpoint {
        let header = Header { step: self.step, seconds, spec: self.spec.clone(), data: self.data.clone() };
        Checkpoint { header, tensors: self.state.tensors() }
    }

    /// A training batch from each generator.
    pub fn fakes(&self, streams: &Streams, turn: Turn) -> Samples {
        let (chains, batch) = (self.spec.chains.generator, self.spec.train.batch);
        let latents = streams.latents.normal(&[chains, batch, self.model.latent]);
        let classes = self.class_bounds.as_ref().map(|bounds| draw_classes(bounds, &[chains, batch], &streams.labels));
        let mode = Mode::train(&streams.layers, self.spec.speed.precision.kind());
        let generate = |mode| self.model.generate(&self.generators.network, mode, &latents, classes.as_ref());
        let mut samples = if turn == Turn::Generator {
            generate(mode.tracked())
        } else {
            let _guard = tch::no_grad_guard();
            generate(mode)
        };
        if let Some(mask) = &self.varying_columns {
            samples = samples.g_mul(mask);
        }
        Samples::batches(&samples, classes.as_ref())
    }

    /// What the generators minimise.
    pub fn generator_loss(&self, game: &Game) -> Loss {
        let loss = self.critics.objective.generator_loss(game);
        match self.spec.labels.as_ref().filter(|labels| labels.conditional && labels.generator_weight > 0.0) {
            Some(labels) => loss.plus("labels", game.cross_entropy() * labels.generator_weight),
            None => loss,
        }
    }

    /// One update of every generator.
    pub fn update_generators(&mut self, real: Samples, streams: &Streams) -> Row {
        let panel = self.critics.panel(streams);
        let game = Game::new(&panel, Turn::Generator, real, self.fakes(streams, Turn::Generator), &streams.penalty);
        let loss = self.generator_loss(&game);
        let gradient =
            self.generators.network.gradient(&loss.total().tensor().mean_dim(0, false, None).sum(None), false);

        let _guard = tch::no_grad_guard();
        self.generators.mover.sampler.step(&mut self.generators.network.weights, gradient, &streams.noise);
        let row = Row::of(&loss);
        loss.assign();
        row
    }
}

/// The weights of one generator and one critic of `spec`.
pub fn weight_count(spec: &Spec, data: &DataInfo) -> Result<i64> {
    let classes = class_count(spec, &data.classes);
    Ok(GeneratorModel::new(spec, data.shape, classes)?.layout.weight_count()
        + CriticModel::new(spec, data.shape, classes)?.layout.weight_count())
}

/// Whether an update is too little arithmetic to share among threads, or to be worth a GPU's launches.
pub fn is_small(spec: &Spec, data: &DataInfo) -> Result<bool> {
    Ok(is_below(spec, data.shape, weight_count(spec, data)?, SMALL_PASS))
}

/// Whether a pass over vectors, through networks of this many `weights`, takes fewer `multiplications`.
pub(super) fn is_below(spec: &Spec, shape: Shape, weights: i64, multiplications: i64) -> bool {
    let samples = spec.train.batch * spec.chains.generator * spec.chains.critic;
    !shape.is_image() && weights.saturating_mul(samples) < multiplications
}

/// One-hot classes, drawn in the shares whose running sum is `bounds`.
pub(super) fn draw_classes(bounds: &Tensor, shape: &[i64], random: &RandomSource) -> Tensor {
    let classes = bounds.size()[0];
    one_hot(&random.uniform(shape).bucketize(bounds, false, true).clamp_max(classes - 1), classes)
}
