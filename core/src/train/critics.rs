//! The critic's side of the game.

use std::rc::Rc;

use anyhow::Result;
use tch::{Kind, Tensor};

use super::{CriticModel, Panel, Player, Row, class_count, one_hot};
use crate::data::DataInfo;
use crate::game::{Game, Judge, Loss, Part, Samples, Turn};
use crate::nn::Mode;
use crate::objective::{Objective, Regularizer, Setup};
use crate::random::Streams;
use crate::spec::{Labels, Spec};
use crate::state::State;

/// The critics, with the losses that they minimise.
pub struct Critics {
    /// Their architecture.
    pub model: Rc<CriticModel>,
    /// Their weights.
    pub player: Player,
    /// The objective.
    pub objective: Box<dyn Objective>,
    regularizers: Vec<Box<dyn Regularizer>>,
    labels: Option<Labels>,
    /// The consistency term's weight at this step.
    consistency: Tensor,
    precision: Kind,
}

impl Critics {
    /// Initialises the critics of `spec`, with their tensors in `state`.
    pub fn new(spec: &Spec, data: &DataInfo, state: &State) -> Result<Self> {
        let model = CriticModel::new(spec, data.shape, class_count(spec, &data.classes))?;
        let (chains, sampler) = (spec.chains.critic, &*spec.critic_sampler);
        let mut player = Player::new("critic", &model.layout, chains, sampler, state, spec.seed, data.count);
        if spec.labels.is_some() {
            // An average would need running statistics of its own, and predicting has no data to measure them on.
            player.remember(spec, sampler, &state.scope("critic"), model.layout.buffers.is_empty());
        }
        let setup = |name: &str| Setup::new(state.scope(name), chains);
        Ok(Self {
            model: model.into(),
            player,
            objective: spec.objective.build(&setup("objective")),
            regularizers: spec
                .regularizers
                .iter()
                .map(|it| it.build(&setup(&format!("regularizer.{}", it.name()))))
                .collect(),
            labels: spec.labels.clone(),
            consistency: Tensor::zeros([], (Kind::Float, state.device())),
            precision: spec.speed.precision.kind(),
        })
    }

    /// Sets the scheduled numbers for the next update, after `step` generator steps and `updates` of the critics'.
    pub fn prepare(&mut self, step: u64, updates: u64) {
        self.player.mover.prepare(step, updates);
        if let Some(labels) = &self.labels {
            let _ = self.consistency.fill_(if step < labels.consistency_from.get() {
                0.0
            } else {
                labels.consistency_weight
            });
        }
    }

    /// The critics as judges that train, but leave their running statistics alone.
    pub fn panel<'a>(&'a self, streams: &'a Streams) -> Panel<'a> {
        Panel { model: &self.model, network: &self.player.network, mode: Mode::train(&streams.layers, self.precision) }
    }

    /// The objective's critic loss, with the regularizers.
    pub fn loss(&self, game: &Game) -> Loss {
        // Regularizers go first, so that a pass made for an input gradient also gives the objective its scores.
        let extra: Vec<Loss> = self.regularizers.iter().map(|regularizer| regularizer.critic_loss(game)).collect();
        extra.into_iter().fold(self.objective.critic_loss(game), Loss::and)
    }

    fn label_loss(&self, game: &Game) -> Loss {
        let mut loss = Loss::default();
        if let Some(labels) = self.labels.as_ref().filter(|labels| labels.critic_weight > 0.0) {
            loss = loss.plus("labels", game.cross_entropy() * labels.critic_weight);
            if labels.agreement_weight > 0.0 {
                loss = loss.plus("agreement", game.agreement() * -labels.agreement_weight);
            }
            if labels.consistency_weight > 0.0 {
                let guesses = self.guess(game.real(), labels.confidence);
                loss = loss.plus("consistency", game.real_cross_entropy(&(guesses * &self.consistency)));
            }
        }
        loss
    }

    /// Each critic's one-hot class for each plain sample, or zeros where it is less sure than `confidence`.
    fn guess(&self, samples: &Samples, confidence: f64) -> Tensor {
        let _guard = tch::no_grad_guard();
        let plain = Panel { model: &self.model, network: &self.player.network, mode: Mode::EVALUATE };
        let probabilities = plain.judge(&[samples], false)[0].probabilities();
        let (sureness, classes) = probabilities.max_dim(-1, false);
        one_hot(&classes, probabilities.size()[4]) * sureness.ge(confidence).unsqueeze(-1)
    }

    /// One update of every critic.
    pub fn update(&mut self, real: Samples, fake: Samples, labelled: Option<Samples>, streams: &Streams) -> Row {
        let mut panel = self.panel(streams);
        panel.mode = panel.mode.tracked();
        let game = labelled.into_iter().fold(Game::new(&panel, Turn::Critic, real, fake, &streams.penalty), Game::with);
        let loss = self.loss(&game).and(self.label_loss(&game));
        let gradient = self.player.network.gradient(&loss.total().tensor().sum(None), false);

        let _guard = tch::no_grad_guard();
        let (weights, sampler) = (&mut self.player.network.weights, &mut self.player.mover.sampler);
        for &(part, strength) in &loss.decays {
            let split = self.model.head_offset;
            let (start, end) = if part == Part::Features { (0, split) } else { (split, i64::MAX) };
            let _ = gradient.slice(1, start, end, 1).g_add_(&(weights.slice(1, start, end, 1) * strength));
        }
        sampler.step(weights, gradient, &streams.noise);
        if let Some(allowed) = self.objective.project(weights) {
            sampler.deflect(weights, &allowed);
            weights.copy_(&allowed);
        }
        let row = Row::of(&loss);
        loss.assign();
        row
    }
}
