//! Looks at a trainer's losses without moving it.

use std::cell::Cell;

use ganzoo_core::game::Scorer;
use ganzoo_core::prelude::*;
use ganzoo_engine::train::{Phase, Terms, Trainer};

pub struct Probe {
    pub trainer: Trainer,
    /// How many times over the batch is given to the loss.
    pub copies: i64,
    /// The axes that a vector is folded into, if any.
    pub folded: Option<[i64; 3]>,
    /// What is added to the scores of the real samples, and to all other scores.
    pub offsets: [f64; 2],
}

/// One turn's loss.
pub struct Play {
    pub loss: Loss,
    /// Whether a gradient with respect to the samples was asked for, if this is the critic's turn.
    pub differentiated: bool,
}

impl Probe {
    pub fn new(trainer: Trainer) -> Self {
        Self { trainer, copies: 1, folded: None, offsets: [0.0; 2] }
    }

    /// The loss of `turn`. It changes nothing, and always draws the same samples.
    pub fn play(&mut self, turn: Turn) -> Play {
        self.trainer.prepare(Phase::Gradient(turn, Terms::Main), 0);
        let gan = &self.trainer.gan;
        gan.play(turn, self.trainer.inputs(turn), self.trainer.streams(), false, |game| {
            let scorer = Shifted { critics: game.scorer(), offsets: self.offsets, differentiated: Cell::new(false) };
            let game = game.altered(&scorer, |samples| {
                let copied = samples.rearrange(|tensor| Tensor::cat(&vec![tensor; self.copies as usize], 3));
                self.folded.iter().fold(copied, |copied, axes| copied.map(|tensor| tensor.unflatten(-1, axes)))
            });
            Play { loss: gan.losses.of(turn, Terms::Main, &game), differentiated: scorer.differentiated.get() }
        })
    }

    /// Each term's name, value and gradient with respect to the weights of the player whose turn it is.
    pub fn terms(&mut self, turn: Turn) -> Vec<(&'static str, f64, Tensor)> {
        let (play, network) = (self.play(turn), &self.trainer.gan.player(turn).network);
        let gradient = |term: &Value| network.gradient(&term.tensor().sum(None), true);
        play.loss.terms.iter().map(|(name, term)| (*name, term.to_number(), gradient(term))).collect()
    }

    pub fn weights(&self, turn: Turn) -> Tensor {
        self.trainer.gan.player(turn).network.weights.shallow_clone()
    }
}

/// The critics, with offsets on their scores.
struct Shifted<'a> {
    critics: &'a dyn Scorer,
    offsets: [f64; 2],
    differentiated: Cell<bool>,
}

impl Scorer for Shifted<'_> {
    fn chains(&self) -> i64 {
        self.critics.chains()
    }

    fn score(&self, sets: &[&Samples], real: bool) -> Vec<Output> {
        self.differentiated.set(self.differentiated.get() || sets.iter().any(|set| set.tensor().requires_grad()));
        let shift = |(index, output): (usize, Output)| Output {
            score: &output.score + self.offsets[usize::from(!real || index > 0)],
            ..output
        };
        self.critics.score(sets, real).into_iter().enumerate().map(shift).collect()
    }

    fn score_plainly(&self, samples: &Samples) -> Output {
        self.critics.score_plainly(samples)
    }

    fn last_layer(&self) -> Samples {
        self.critics.last_layer()
    }
}
