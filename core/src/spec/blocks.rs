//! The blocks of a spec that are not plugins.

use tch::Kind;

use crate::schedule::Step;
use crate::{choices, options};

options! {
    /// How many of each player there are. Every generator faces every critic, and losses are averaged over opponents.
    pub struct Chains {
        /// The number of generators. With an optimizer, they are an ensemble.
        #[schemars(range(min = 1, max = 1000))]
        generator: i64 = 1,
        /// The number of critics.
        #[schemars(range(min = 1, max = 1000))]
        critic: i64 = 1,
        /// The most memory that each player's kept posterior samples take, in MiB. One for each chain is always kept.
        #[schemars(range(min = 1))]
        kept_mib: u64 = 1024,
    }
}

choices! {
    /// How the critic's class logits `S` and its linear output `v` make its score.
    pub enum Head {
        /// The score is `v`, and the classifier only shares its features.
        Linear,
        /// The score is `Σ softmax(S)·S − v`.
        KPlusOne,
        /// The score is `logsumexp(S) − v`, so `v` is the logit of a class of fakes.
        FakeClass,
        /// The score is `v + S[class]`. It needs a conditional generator, and a class for every sample.
        Projection,
    }
}

options! {
    /// How the data's classes are used.
    pub struct Labels {
        /// How many labels are kept, balanced over the classes and drawn by `seed`. Left out, all are.
        #[schemars(range(min = 1))]
        count: Option<i64> = None,
        /// How the classes enter the score.
        head: Head = Head::Linear,
        /// Whether the generator is given a class.
        conditional: bool = false,
        /// The weight of the critic's cross-entropy on a labelled batch.
        #[schemars(range(min = 0))]
        critic_weight: f64 = 1.0,
        /// The weight of a conditional generator's cross-entropy.
        #[schemars(range(min = 0))]
        generator_weight: f64 = 1.0,
        /// The reward for the mutual information between the classes that two noisy or augmented passes give each
        /// unlabelled sample (Ji, Henriques and Vedaldi, 2019). It favours classes of equal size.
        #[schemars(range(min = 0))]
        agreement_weight: f64 = 0.0,
        /// The weight of the cross-entropy between the class that the critic gives a plain unlabelled sample, if it is
        /// sure enough, and the one that it gives it with noise and augmentation (FixMatch; Sohn and others, 2020).
        #[schemars(range(min = 0))]
        consistency_weight: f64 = 0.0,
        /// The step at which that term starts. It hardens the critic's guesses, the wrong ones too, so where the
        /// term is used, it starts halfway unless this is set.
        consistency_from: Step = Step::At(0),
        /// The probability from which the critic counts as sure.
        #[schemars(range(min = 0, max = 1))]
        confidence: f64 = 0.9,
    }
}

options! {
    /// The length and rhythm of a run.
    pub struct Train {
        /// Generator updates.
        #[schemars(range(min = 1, max = 1_000_000_000))]
        steps: u64 = 5000,
        /// The size of the real batch, and of each generator's. Real samples are drawn with replacement.
        #[schemars(range(min = 1, max = 65_536))]
        batch: i64 = 64,
        /// Critic updates before each generator update.
        #[schemars(range(min = 1, max = 1000))]
        critic_steps: u64 = 1,
        /// The decay of the moving average that stands for the weights until posterior samples are kept. 0 is none.
        #[schemars(range(min = 0, max = 1))]
        average: f64 = 0.99,
        /// Generator steps between two checkpoints.
        #[schemars(range(min = 1))]
        checkpoint_every: Step = Step::percent(20),
        /// Generator steps between two lines of `metrics.jsonl`, each the mean since the line before.
        #[schemars(range(min = 1))]
        log_every: Step = Step::percent(1),
    }
}

choices! {
    /// The type that products and convolutions run in. Weights, scores and losses are always f32.
    pub enum Precision {
        /// Full single precision.
        F32,
        /// A GPU's TensorFloat-32. It is f32 on a CPU.
        Tf32,
        /// Brain floats.
        Bf16,
    }
}

impl Precision {
    /// The type of activations.
    pub fn kind(self) -> Kind {
        if self == Precision::Bf16 { Kind::BFloat16 } else { Kind::Float }
    }
}

options! {
    /// How the arithmetic is run.
    pub struct Speed {
        /// CPU threads. Left out, a small model takes one and a large one takes every core.
        #[schemars(range(min = 1, max = 1024))]
        threads: Option<usize> = None,
        /// Whether updates are recorded once and replayed, on a GPU as CUDA graphs. Left out, they are on a CPU for all
        /// but large models and images.
        graphs: Option<bool> = None,
        /// The type that products and convolutions run in.
        precision: Precision = Precision::F32,
        /// Data up to this many MiB stays on a GPU, if it takes at most a quarter of it. More is sent a batch at a time.
        resident_mib: u64 = 4096,
        /// Whether a GPU is sent the CPU's random numbers, so that the two can be compared. It is slower, and rules out
        /// graphs.
        host_random: bool = false,
    }
}
