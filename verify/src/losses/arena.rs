//! A loss at work between the small players.

use std::cell::Cell;

use ganzoo_core::game::Turn;
use ganzoo_core::prelude::*;
use ganzoo_core::state::State;
use ganzoo_core::tch::{self, Device};
use ganzoo_core::torch::RandomSource;

use super::players::{Critics, Player, WIDTH, gaussians};
use crate::updates::Updater;

/// The mean and the deviation of each number of a real sample.
pub const TARGET: (f64, f64) = (0.8, 0.5);
pub const TURNS: [Turn; 2] = [Turn::Critic, Turn::Generator];

pub struct Arena {
    state: State,
    objective: Box<dyn Objective>,
    pub critics: Player,
    pub generators: Player,
    /// The turns that make up an update.
    pub turns: Vec<Turn>,
    pub batch: i64,
    /// How many times over the batch is given to the loss.
    pub copies: i64,
    /// The axes of a sample.
    pub shape: Vec<i64>,
    /// As [`Critics::offsets`].
    pub offsets: [f64; 2],
    index: u64,
}

/// One turn's loss.
pub struct Play {
    pub loss: Loss,
    /// The weights of the player whose turn it is.
    leaf: Tensor,
    /// Whether a gradient with respect to the samples was asked for, if this is the critic's turn.
    pub differentiated: bool,
}

impl Play {
    /// The gradient of `term`, summed over chains, with respect to the weights of the player whose turn it is.
    pub fn gradient(&self, term: &Value) -> Tensor {
        let sum = term.tensor().sum(None);
        let gradient = sum.requires_grad().then(|| Tensor::run_backward(&[sum], &[&self.leaf], true, false).remove(0));
        gradient.filter(Tensor::defined).unwrap_or_else(|| self.leaf.zeros_like())
    }
}

impl Arena {
    pub fn new(spec: &dyn ObjectiveSpec, critics: i64, generators: i64) -> Self {
        let state = State::new(Device::Cpu);
        Self {
            objective: spec.build(&Setup::new(state.scope("critic.variable"), critics)),
            critics: Player::critics(&state.scope("critic"), critics),
            generators: Player::generators(&state.scope("generator"), generators),
            turns: TURNS.into(),
            batch: 64,
            copies: 1,
            shape: vec![WIDTH],
            offsets: [0.0; 2],
            index: 0,
            state,
        }
    }

    pub fn player(&self, turn: Turn) -> &Player {
        if turn == Turn::Critic { &self.critics } else { &self.generators }
    }

    /// The loss of `turn`. It changes nothing, and draws the same samples until the next update is prepared.
    pub fn play(&self, turn: Turn) -> Play {
        self.play_from(turn, 0)
    }

    fn play_from(&self, turn: Turn, round: u64) -> Play {
        let random = RandomSource::on_host(self.index * 16 + round, Device::Cpu);
        let leaf = self.player(turn).leaf();
        let weights =
            |of: Turn| if of == turn { leaf.shallow_clone() } else { self.player(of).weights.shallow_clone() };
        let draw = |count: i64| random.normal(&[count, self.batch, WIDTH]).repeat([1, self.copies, 1]);

        let real = (draw(1).squeeze_dim(0) * TARGET.1 + TARGET.0).unflatten(-1, &self.shape);
        let (mean, deviation) = gaussians(&weights(Turn::Generator));
        let fake = (draw(mean.size()[0]) * deviation + mean).unflatten(-1, &self.shape);
        let critics =
            Critics { weights: weights(Turn::Critic), offsets: self.offsets, differentiated: Cell::new(false) };
        let game = Game::new(&critics, turn, Samples::batch(&real, None), Samples::batches(&fake, None), &random);
        let loss = match turn {
            Turn::Critic => self.objective.critic_loss(&game),
            Turn::Generator => self.objective.generator_loss(&game),
        };
        Play { loss, leaf, differentiated: critics.differentiated.get() }
    }
}

impl Updater for Arena {
    fn state(&self) -> &State {
        &self.state
    }

    fn prepare(&mut self, index: u64) {
        self.index = index;
    }

    fn compute(&mut self) {
        for (round, turn) in (0..).zip(self.turns.clone()) {
            let play = self.play_from(turn, round);
            let gradient = play.gradient(&play.loss.total());
            let _guard = tch::no_grad_guard();
            if turn == Turn::Generator {
                self.generators.step(&gradient);
            } else {
                self.critics.step(&gradient);
                if let Some(allowed) = self.objective.project(&self.critics.weights) {
                    self.critics.weights.copy_(&allowed);
                }
            }
            play.loss.assign();
        }
    }
}

/// `critic` or `generator`.
pub fn name(turn: Turn) -> &'static str {
    if turn == Turn::Critic { "critic" } else { "generator" }
}
