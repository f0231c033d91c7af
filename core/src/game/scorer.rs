//! The critics, as a game calls them.

use tch::{Kind, Tensor};

use super::{Samples, Value};

/// What the critics make of some samples.
pub struct Output {
    /// The score.
    pub score: Value,
    /// The part of the score whose gradient is constrained, if that is not all of it.
    pub constrained: Option<Value>,
    /// What the last layer is given. Under bf16 they have that type.
    pub features: Samples,
    /// The features of the critic's frozen network, if it has one, less their running mean over real samples.
    pub frozen: Option<Samples>,
    /// What the last layer gives: as many numbers for each sample as the objective
    /// [asks for](crate::objective::ObjectiveSpec::outputs).
    pub vector: Samples,
    /// Class logits, with the class as a fifth axis, if the critic has a label head.
    pub logits: Option<Tensor>,
}

impl Output {
    /// Each sample's probability of each class.
    pub fn probabilities(&self) -> Tensor {
        self.class_logits().softmax(-1, Kind::Float)
    }

    /// The mean cross-entropy, if the samples have these one-hot classes.
    pub fn cross_entropy(&self, classes: &Tensor) -> Value {
        -Value::new((self.class_logits().log_softmax(-1, Kind::Float) * classes).sum_dim_intlist(-1, false, None))
            .mean()
    }

    fn class_logits(&self) -> &Tensor {
        self.logits.as_ref().expect("only a critic with labels gives logits; see `RegularizerSpec::reads_logits`")
    }
}

/// Scores samples with every critic.
pub trait Scorer {
    /// The number of critic chains.
    fn chains(&self) -> i64;

    /// Scores each of `sets`, which hold real samples first if `real` is set.
    fn score(&self, sets: &[&Samples], real: bool) -> Vec<Output>;

    /// Scores samples with no augmentation, dropout or noise.
    fn score_plainly(&self, samples: &Samples) -> Output;

    /// The weights that turn features into the first output.
    fn last_layer(&self) -> Samples;
}

/// A function from `[N, ...]` samples to `[N]` scores is one critic, whose one feature is its score. That is handy in
/// tests.
impl<F: Fn(&Tensor) -> Tensor> Scorer for F {
    fn chains(&self) -> i64 {
        1
    }

    fn score(&self, sets: &[&Samples], _: bool) -> Vec<Output> {
        sets.iter().map(|set| self.score_plainly(set)).collect()
    }

    fn score_plainly(&self, samples: &Samples) -> Output {
        let score = self(&samples.tensor().flatten(0, 3)).view(samples.axes());
        let vector = Samples::new(score.unsqueeze(-1));
        Output {
            score: Value::new(score),
            constrained: None,
            features: vector.clone(),
            frozen: None,
            vector,
            logits: None,
        }
    }

    fn last_layer(&self) -> Samples {
        Samples::new(Tensor::from_slice(&[1_f32]).view([1; 5]))
    }
}
