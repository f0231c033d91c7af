//! Both players, with all their state, and the two halves of an update: taking a gradient, and applying it.

use std::rc::Rc;

use anyhow::Result;
use ganzoo_core::data::DataInfo;
use ganzoo_core::game::{Game, Generation, Loss, Part, Samples, Turn, one_hot};
use ganzoo_core::nn::Mode;
use ganzoo_core::state::State;
use ganzoo_core::update::{UpdateRule, UpdateSetup};
use ganzoo_torch::RandomSource;
use tch::{Device, Kind, Tensor};

use super::{CriticModel, CriticPass, GeneratorModel, Losses, Player, Streams, Terms, class_count};
use crate::checkpoint::{Checkpoint, Header};
use crate::spec::Spec;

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
    /// The critic's.
    pub critic_model: Rc<CriticModel>,
    /// The generators' weights.
    pub generators: Player,
    /// The critics'.
    pub critics: Player,
    /// What they minimise.
    pub losses: Losses,
    rule: Option<Box<dyn UpdateRule>>,
    /// The running sum of the classes' shares, for a conditional generator.
    pub(super) class_bounds: Option<Tensor>,
    varying_columns: Option<Tensor>,
}

/// The samples of one gradient.
pub struct Inputs {
    /// A batch of the data.
    pub real: Samples,
    /// A batch with its classes, for a critic that classifies.
    pub labelled: Option<Samples>,
    /// A batch of a fixed set, in place of the generators'.
    pub fake: Option<Samples>,
}

impl Gan {
    /// The run at step 0.
    pub fn new(spec: Spec, data: DataInfo, device: Device) -> Result<Self> {
        let (state, classes) = (State::new(device), class_count(&spec, &data.classes));
        let model = GeneratorModel::new(&spec, data.shape, classes)?;
        let critic_model = CriticModel::new(&spec, data.shape, classes)?;
        let mut generators = Player::new(Turn::Generator, &model.layout, &spec, &state, data.count);
        generators.remember(&spec, &*spec.sampler, &state.scope("generator"), true);
        let mut critics = Player::new(Turn::Critic, &critic_model.layout, &spec, &state, data.count);
        if spec.labels.is_some() {
            // An average would need running statistics of its own, and predicting has no data to measure them on.
            critics.remember(
                &spec,
                &*spec.critic_sampler,
                &state.scope("critic"),
                critic_model.layout.buffers.is_empty(),
            );
        }
        let weights = [&critics.network.weights, &generators.network.weights];
        Ok(Self {
            losses: Losses::new(&spec, &state),
            rule: spec.update.build(&UpdateSetup::new(state.scope("update"), weights)),
            class_bounds: (model.layout.classes > 0).then(|| state.full("class_bounds", &[classes], 1.0, Kind::Float)),
            varying_columns: data.units.varying_columns().map(|mask| mask.to_device(device)),
            model: model.into(),
            critic_model: critic_model.into(),
            step: 0,
            spec,
            data,
            state,
            generators,
            critics,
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
        [&mut self.generators, &mut self.critics].into_iter().for_each(|it| it.drop_early_samples(self.step));
        Ok(())
    }

    /// The run as it stands, after `seconds` of training. It shares the state's tensors.
    pub fn checkpoint(&self, seconds: f64) -> Checkpoint {
        let header = Header { step: self.step, seconds, spec: self.spec.clone(), data: self.data.clone() };
        Checkpoint { header, tensors: self.state.tensors() }
    }

    /// The critics or the generators.
    pub fn player(&self, turn: Turn) -> &Player {
        if turn == Turn::Critic { &self.critics } else { &self.generators }
    }

    /// The same, to change.
    pub fn player_mut(&mut self, turn: Turn) -> &mut Player {
        if turn == Turn::Critic { &mut self.critics } else { &mut self.generators }
    }

    /// The critics, scoring in this mode.
    pub fn critic_pass<'a>(&'a self, mode: Mode<'a>) -> CriticPass<'a> {
        let augmentations = &self.losses.augmentations;
        CriticPass {
            model: &self.critic_model,
            network: &self.critics.network,
            augmentations,
            mode,
            turn: Turn::Critic,
        }
    }

    /// Hands `read` the game of `turn`. If `tracks` is set, that player's running statistics follow its batch.
    pub fn play<R>(
        &self,
        turn: Turn,
        inputs: Inputs,
        streams: &Streams,
        tracks: bool,
        read: impl FnOnce(&Game) -> R,
    ) -> R {
        let untracked = Mode::train(&streams.layers, self.spec.speed.precision.kind());
        let mode = |player: Turn| if tracks && player == turn { untracked.tracked() } else { untracked };
        let critics = CriticPass { turn, ..self.critic_pass(mode(Turn::Critic)) };
        let game = |fake: Samples| {
            let [real, fake] = [inputs.real, fake].map(|samples| self.critic_model.packed(samples));
            inputs.labelled.into_iter().fold(Game::new(&critics, turn, real, fake, &streams.penalty), Game::with)
        };
        if let Some(fake) = inputs.fake {
            return read(&game(fake));
        }

        let size = [self.spec.chains.generator, self.spec.train.batch];
        let latents = streams.latents.normal(&[size[0], size[1], self.model.latent]);
        let classes = self.class_bounds.as_ref().map(|bounds| draw_classes(bounds, &size, &streams.labels));
        let generate = |mode: Mode, latents: &Tensor| {
            let _guard = (turn == Turn::Critic).then(tch::no_grad_guard);
            let samples = self.model.generate(&self.generators.network, mode, latents, classes.as_ref());
            self.varying_columns.iter().fold(samples, |samples, mask| samples * mask)
        };
        let fake = Samples::batches(&generate(mode(Turn::Generator), &latents), classes.as_ref());
        read(
            &game(fake)
                .generated_by(Generation { latents: &latents, generate: &|latents| generate(untracked, latents) }),
        )
    }

    /// A player's gradient of some terms, as `[chains, P]`, and their loss, whose variables are not yet set.
    pub fn gradient(&self, turn: Turn, terms: Terms, inputs: Inputs, streams: &Streams) -> (Tensor, Loss) {
        let loss = self.play(turn, inputs, streams, terms == Terms::Main, |game| self.losses.of(turn, terms, game));
        // Each critic has its own loss, and a generator's is the mean over the critics.
        let total = loss.total();
        let total = match (turn, total.tensor()) {
            (Turn::Critic, total) if total.size()[1] == 1 => total.sum(None),
            (Turn::Critic, patches) => patches.mean_dim(1, false, None).sum(None),
            (Turn::Generator, total) => total.mean_dim(0, false, None).sum(None),
        };
        let gradient = self.player(turn).network.gradient(&total, false);

        let _guard = tch::no_grad_guard();
        for (part, strength) in loss.decays.iter().filter(|_| turn == Turn::Critic) {
            let (weights, split) = (&self.critics.network.weights, self.critic_model.head_offset);
            let (start, end) = if *part == Part::Features { (0, split) } else { (split, i64::MAX) };
            let _ = gradient.slice(1, start, end, 1).g_add_(&strength.times(&weights.slice(1, start, end, 1)));
        }
        (gradient, loss)
    }

    /// Has a player's sampler move it by `gradient`, within what the objective allows.
    pub fn apply(&mut self, turn: Turn, gradient: Tensor, streams: &Streams) {
        let _guard = tch::no_grad_guard();
        let player = self.player_mut(turn);
        player.sampler.inner.step(&mut player.network.weights, gradient, &streams.noise);
        if turn == Turn::Critic
            && let Some(allowed) = self.losses.objective.project(&self.critics.network.weights)
        {
            self.critics.sampler.inner.deflect(&self.critics.network.weights, &allowed);
            self.critics.network.weights.copy_(&allowed);
        }
    }

    /// Has the update rule act on the weights.
    pub(super) fn act(&mut self, action: &str) {
        let _guard = tch::no_grad_guard();
        let mut weights = Turn::BOTH.map(|turn| self.player(turn).network.weights.shallow_clone());
        self.rule.as_mut().expect("an update rule that acts is built").act(action, &mut weights, self.step + 1);
    }

    /// Changes whenever a field of a plugin that takes part in an update does.
    pub(super) fn digest(&self) -> Vec<u64> {
        let samplers = Turn::BOTH.map(|turn| ganzoo_torch::digest_of_fields(&*self.player(turn).sampler.inner));
        [&self.losses.digest()[..], &samplers, &[self.model.digest(), self.critic_model.digest()]].concat()
    }
}

/// One-hot classes, drawn in the shares whose running sum is `bounds`.
pub(super) fn draw_classes(bounds: &Tensor, shape: &[i64], random: &RandomSource) -> Tensor {
    let classes = bounds.size()[0];
    one_hot(&random.uniform(shape).bucketize(bounds, false, true).clamp_max(classes - 1), classes)
}
