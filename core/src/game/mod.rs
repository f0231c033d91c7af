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
//! critic. An axis that a value does not depend on has length 1.

mod loss;
mod samples;
mod value;

use std::cell::OnceCell;

use ganzoo_torch::RandomSource;
pub use loss::{Loss, Part};
pub use samples::Samples;
use tch::{Kind, Tensor};
pub use value::{Value, Variable};

/// What the critics make of some samples.
pub struct Verdict {
    /// The score.
    pub score: Value,
    /// The part of the score whose gradient is constrained, if that is not all of it.
    pub constrained: Option<Value>,
    /// Class logits, with the class as a fifth axis, if the critic has a label head.
    pub logits: Option<Tensor>,
}

impl Verdict {
    /// Each sample's probability of each class.
    pub(crate) fn probabilities(&self) -> Tensor {
        self.class_logits().softmax(-1, Kind::Float)
    }

    fn cross_entropy(&self, classes: &Tensor) -> Value {
        -Value::new((self.class_logits().log_softmax(-1, Kind::Float) * classes).sum_dim_intlist(-1, false, None))
            .mean()
    }

    fn class_logits(&self) -> &Tensor {
        self.logits.as_ref().expect("a critic with labels gives logits")
    }
}

/// The critics, as a game calls them.
pub trait Judge {
    /// The number of critic chains.
    fn chains(&self) -> i64;

    /// Scores each of `sets`, which hold real samples first if `real` is set.
    fn judge(&self, sets: &[&Samples], real: bool) -> Vec<Verdict>;
}

/// A function from `[N, ...]` samples to `[N]` scores is one critic, which is handy in tests.
impl<F: Fn(&Tensor) -> Tensor> Judge for F {
    fn chains(&self) -> i64 {
        1
    }

    fn judge(&self, sets: &[&Samples], _: bool) -> Vec<Verdict> {
        let score = |set: &Samples| Value::new(self(&set.tensor().flatten(0, 3)).view(set.axes()));
        sets.iter().map(|set| Verdict { score: score(set), constrained: None, logits: None }).collect()
    }
}

/// Whose update it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// The critics move.
    Critic,
    /// The generators move.
    Generator,
}

struct Side {
    samples: Samples,
    verdict: OnceCell<Verdict>,
    gradient: OnceCell<Samples>,
}

/// A batch of real samples, a batch of fakes, and the critic. Each score is computed once, when first asked for.
pub struct Game<'a> {
    judge: &'a dyn Judge,
    turn: Turn,
    /// Real, fake and, if there is one, the labelled batch.
    sides: Vec<Side>,
    random: &'a RandomSource,
}

const REAL: usize = 0;
const FAKE: usize = 1;
const LABELLED: usize = 2;

impl<'a> Game<'a> {
    /// A game between `real`, `[B, ...]`, and `fake`, `[generators, B, ...]`.
    pub fn new(judge: &'a dyn Judge, turn: Turn, real: Samples, fake: Samples, random: &'a RandomSource) -> Self {
        let fake = if turn == Turn::Generator { fake.apart() } else { fake };
        Self { judge, turn, sides: Vec::new(), random }.with(real).with(fake)
    }

    /// Adds the labelled batch.
    pub(crate) fn with(mut self, samples: Samples) -> Self {
        self.sides.push(Side { samples, verdict: OnceCell::new(), gradient: OnceCell::new() });
        self
    }

    /// The real samples.
    pub fn real(&self) -> &Samples {
        &self.sides[REAL].samples
    }

    /// The generated samples.
    pub fn fake(&self) -> &Samples {
        &self.sides[FAKE].samples
    }

    /// The critic's raw score of each real sample.
    pub fn real_scores(&self) -> Value {
        self.verdict(REAL).score.clone()
    }

    /// The critic's raw score of each generated sample.
    pub fn fake_scores(&self) -> Value {
        self.verdict(FAKE).score.clone()
    }

    /// The critic's raw score of any samples.
    pub fn scores(&self, samples: &Samples) -> Value {
        self.judge.judge(&[samples], false).remove(0).score
    }

    /// The gradient of each sample's score with respect to that sample, which the loss can differentiate again.
    ///
    /// Asking for that of [`Game::real`] or [`Game::fake`] before their scores saves a pass.
    pub fn gradient(&self, samples: &Samples) -> Samples {
        match self.sides.iter().position(|side| std::ptr::eq(&side.samples, samples)) {
            None => self.differentiate(samples, false).1,
            Some(index) => {
                let side = &self.sides[index];
                let gradient = side.gradient.get_or_init(|| {
                    let (verdict, gradient) = self.differentiate(samples, index == REAL);
                    side.verdict.get_or_init(|| verdict);
                    gradient
                });
                gradient.clone()
            }
        }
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

    /// The cross-entropy of the labelled batch on the critic's turn, and of the fakes' classes on the generator's.
    pub(crate) fn cross_entropy(&self) -> Value {
        let index = if self.turn == Turn::Critic { LABELLED } else { FAKE };
        self.verdict(index).cross_entropy(self.sides[index].samples.classes().expect("these samples have classes"))
    }

    /// The cross-entropy of the real batch, if it had these one-hot classes.
    pub(crate) fn real_cross_entropy(&self, classes: &Tensor) -> Value {
        self.verdict(REAL).cross_entropy(classes)
    }

    /// The mutual information between the classes that two passes give each real sample. The passes differ by their
    /// noise and augmentation.
    pub(crate) fn agreement(&self) -> Value {
        let again = self.judge.judge(&[self.real()], false).remove(0);
        let [first, second] = [self.verdict(REAL), &again].map(Verdict::probabilities);
        let pairs = first.transpose(-1, -2).matmul(&second);
        let joint = (&pairs + pairs.transpose(-1, -2)) / (2 * self.real().axes()[3]) + 1e-9;
        let independent = joint.sum_dim_intlist(-1, true, None) * joint.sum_dim_intlist(-2, true, None);
        Value::new((&joint * (&joint / independent).log()).flatten(3, 4).sum_dim_intlist(3, true, None))
    }

    fn verdict(&self, index: usize) -> &Verdict {
        if self.sides[index].verdict.get().is_none() {
            // A critic's loss needs every side, so they share a pass. A generator's seldom needs the real one.
            let due = |&other: &usize| other == index || self.turn == Turn::Critic;
            let unscored = |&other: &usize| self.sides[other].verdict.get().is_none();
            let indices: Vec<usize> = (0..self.sides.len()).filter(due).filter(unscored).collect();
            let sets: Vec<&Samples> = indices.iter().map(|&other| &self.sides[other].samples).collect();
            for (&other, verdict) in indices.iter().zip(self.judge.judge(&sets, indices[0] == REAL)) {
                self.sides[other].verdict.get_or_init(|| verdict);
            }
        }
        self.sides[index].verdict.get().expect("it was just scored")
    }

    fn differentiate(&self, samples: &Samples, real: bool) -> (Verdict, Samples) {
        // Each critic gets its own input, or their gradients would add up.
        let input = samples.map(|tensor| {
            let own = tensor.expand([&[self.judge.chains()], &tensor.size()[1..]].concat(), false);
            if own.requires_grad() { own } else { own.detach().set_requires_grad(true) }
        });
        let verdict = self.judge.judge(&[&input], real).remove(0);
        let total = verdict.constrained.as_ref().unwrap_or(&verdict.score).tensor().sum(None);
        let gradient = input.map(|tensor| Tensor::run_backward(&[&total], &[tensor], true, true).remove(0));
        (verdict, gradient)
    }
}
