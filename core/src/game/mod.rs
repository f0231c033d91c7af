//! What an objective sees of an update.
//!
//! Chains stay out of an objective's sight. Underneath, every [`Value`] has four axes:
//!
//! | axis | on the critic's turn | on the generator's turn |
//! |---|---|---|
//! | 0 | critic chain | critic chain |
//! | 1 | 1 | generator chain |
//! | 2 | generator chain | 1 |
//! | 3 | sample | sample |
//!
//! [`Value::mean`] averages the last two, so a critic pools all generators, and a generator is scored alone by each
//! critic. An axis that a value does not depend on has length 1. If a critic scores several patches of a sample,
//! they lie along the axis that the table gives as 1, and the loss is their mean.

mod loss;
mod samples;
mod scorer;
mod value;

use std::cell::OnceCell;
use std::fmt;

use ganzoo_torch::RandomSource;
pub use loss::{Loss, Part, Strength};
pub use samples::{Samples, one_hot};
pub use scorer::{Output, Scorer};
use tch::Tensor;
pub use value::{Value, Variable};

/// Whose update it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// The critics move.
    Critic,
    /// The generators move.
    Generator,
}

impl Turn {
    /// The two, in the order in which they index a pair.
    pub const BOTH: [Turn; 2] = [Turn::Critic, Turn::Generator];

    /// `critic` or `generator`.
    pub fn name(self) -> &'static str {
        if self == Turn::Critic { "critic" } else { "generator" }
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Samples, with what has been computed of them.
struct Batch {
    samples: Samples,
    output: OnceCell<Output>,
    gradient: OnceCell<Samples>,
}

/// The generators, as a game calls them.
#[derive(Clone, Copy)]
pub struct Generation<'a> {
    /// What the fakes were made from, `[generators, B, latent]`.
    pub latents: &'a Tensor,
    /// Makes `[generators, B, ...]` samples of such latents.
    pub generate: &'a dyn Fn(&Tensor) -> Tensor,
}

/// A batch of real samples, a batch of fakes, and the critic. Each score is computed once, when first asked for.
pub struct Game<'a> {
    scorer: &'a dyn Scorer,
    generation: Option<Generation<'a>>,
    turn: Turn,
    /// Real, fake and, if there is one, the labelled batch.
    batches: Vec<Batch>,
    random: &'a RandomSource,
}

const REAL: usize = 0;
const FAKE: usize = 1;
const LABELLED: usize = 2;

impl<'a> Game<'a> {
    /// A game between `real`, `[B, ...]`, and `fake`, `[generators, B, ...]`.
    pub fn new(scorer: &'a dyn Scorer, turn: Turn, real: Samples, fake: Samples, random: &'a RandomSource) -> Self {
        let game = Self { scorer, generation: None, turn, batches: Vec::new(), random };
        let fake = game.placed(fake);
        game.with(real).with(fake)
    }

    /// Adds the labelled batch.
    pub fn with(mut self, samples: Samples) -> Self {
        self.batches.push(Batch { samples, output: OnceCell::new(), gradient: OnceCell::new() });
        self
    }

    /// Adds the generators that made the fakes.
    pub fn generated_by(self, generation: Generation<'a>) -> Self {
        Self { generation: Some(generation), ..self }
    }

    /// The same game before any score was computed, with another scorer, and with `change` made to each batch.
    pub fn altered<'b>(&'b self, scorer: &'b dyn Scorer, change: impl Fn(&Samples) -> Samples) -> Game<'b> {
        let empty =
            Game { scorer, generation: self.generation, turn: self.turn, batches: Vec::new(), random: self.random };
        self.batches.iter().fold(empty, |game, batch| game.with(change(&batch.samples)))
    }

    /// The critics.
    pub fn scorer(&self) -> &dyn Scorer {
        self.scorer
    }

    /// The real samples.
    pub fn real(&self) -> &Samples {
        &self.batches[REAL].samples
    }

    /// The generated samples.
    pub fn fake(&self) -> &Samples {
        &self.batches[FAKE].samples
    }

    /// The labelled batch, on the critic's turn of a run that has one.
    pub fn labelled(&self) -> Option<&Samples> {
        self.batches.get(LABELLED).map(|batch| &batch.samples)
    }

    /// The critic's raw score of each real sample.
    pub fn real_scores(&self) -> Value {
        self.real_output().score.clone()
    }

    /// The critic's raw score of each generated sample.
    pub fn fake_scores(&self) -> Value {
        self.fake_output().score.clone()
    }

    /// The critic's raw score of any samples.
    pub fn scores(&self, samples: &Samples) -> Value {
        self.output(samples).score
    }

    /// The critic's features, outputs and logits of the real samples.
    pub fn real_output(&self) -> &Output {
        self.output_of_batch(REAL)
    }

    /// Those of the generated samples.
    pub fn fake_output(&self) -> &Output {
        self.output_of_batch(FAKE)
    }

    /// Those of the [labelled](Game::labelled) batch.
    pub fn labelled_output(&self) -> &Output {
        self.output_of_batch(LABELLED)
    }

    /// Those of any samples, from a pass of their own, with fresh noise and augmentation.
    pub fn output(&self, samples: &Samples) -> Output {
        self.scorer.score(&[samples], false).remove(0)
    }

    /// The gradient of each sample's score with respect to that sample, which the loss can differentiate again.
    ///
    /// Asking for that of [`Game::real`] or [`Game::fake`] before their scores saves a pass.
    pub fn gradient(&self, samples: &Samples) -> Samples {
        let score = |output: &Output| output.constrained.as_ref().unwrap_or(&output.score).clone();
        let Some(index) = self.batches.iter().position(|batch| std::ptr::eq(&batch.samples, samples)) else {
            return self.gradient_of(samples, score);
        };
        let batch = &self.batches[index];
        let gradient = batch.gradient.get_or_init(|| {
            let (output, gradient) = self.differentiate(samples, index == REAL, score);
            batch.output.get_or_init(|| output);
            gradient
        });
        gradient.clone()
    }

    /// As [`Game::gradient`], for any `function` of each sample's output in place of its score.
    pub fn gradient_of(&self, samples: &Samples, function: impl FnOnce(&Output) -> Value) -> Samples {
        self.differentiate(samples, false, function).1
    }

    /// Whether a generator made the fakes. In a distance they are a fixed set.
    pub fn has_generator(&self) -> bool {
        self.generation.is_some()
    }

    /// What the fakes were made from.
    pub fn latents(&self) -> Samples {
        self.placed(Samples::batches(self.generation().latents, None))
    }

    /// The samples of `latents`, which have the shape of [`Game::latents`], from a pass of their own.
    pub fn generate(&self, latents: &Samples) -> Samples {
        self.placed(Samples::batches(&(self.generation().generate)(&latents.tensor().flatten(0, 2)), None))
    }

    /// A point drawn uniformly on the line from each real sample to the fake that it is paired with.
    pub fn between(&self) -> Samples {
        self.real().mix(self.fake(), &self.uniform())
    }

    /// One draw from [0, 1) for each fake.
    pub fn uniform(&self) -> Value {
        Value::new(self.random.uniform(&self.fake().axes()))
    }

    /// The random stream that belongs to losses.
    pub fn random(&self) -> &RandomSource {
        self.random
    }

    fn generation(&self) -> Generation<'a> {
        self.generation.expect("a game between two fixed sets has no generator")
    }

    /// Puts the generators on the axis that they have on this turn.
    fn placed(&self, samples: Samples) -> Samples {
        if self.turn == Turn::Generator { samples.apart() } else { samples }
    }

    fn output_of_batch(&self, index: usize) -> &Output {
        if self.batches[index].output.get().is_none() {
            // A critic's loss needs every batch, so they share a pass. A generator's seldom needs the real one.
            let due = |&other: &usize| other == index || self.turn == Turn::Critic;
            let unscored = |&other: &usize| self.batches[other].output.get().is_none();
            let indices: Vec<usize> = (0..self.batches.len()).filter(due).filter(unscored).collect();
            let sets: Vec<&Samples> = indices.iter().map(|&other| &self.batches[other].samples).collect();
            for (&other, output) in indices.iter().zip(self.scorer.score(&sets, indices[0] == REAL)) {
                self.batches[other].output.get_or_init(|| output);
            }
        }
        self.batches[index].output.get().expect("it was just scored")
    }

    fn differentiate(
        &self,
        samples: &Samples,
        real: bool,
        function: impl FnOnce(&Output) -> Value,
    ) -> (Output, Samples) {
        // Each critic gets its own input, or their gradients would add up.
        let input = samples.map(|tensor| {
            let own = tensor.expand([&[self.scorer.chains()], &tensor.size()[1..]].concat(), false);
            if own.requires_grad() { own } else { own.detach().set_requires_grad(true) }
        });
        let output = self.scorer.score(&[&input], real).remove(0);
        let total = function(&output).tensor().sum(None);
        let gradient = input.map(|tensor| Tensor::run_backward(&[&total], &[tensor], true, true).remove(0));
        (output, gradient)
    }
}
