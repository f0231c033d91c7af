//! The blocks of a spec that are not plugins.

use ganzoo_core::registry::{Plugin, tagged};
use tch::Kind;

use ganzoo_core::choices;
use ganzoo_core::options;
use ganzoo_core::schedule::{Ramp, Step};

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

options! {
    /// How the data's classes are used.
    pub struct Labels {
        /// How many labels are kept, balanced over the classes and drawn by `seed`. Left out, all are.
        #[schemars(range(min = 1))]
        count: Option<i64> = None,
        /// How the classes enter the score.
        head: Plugin<dyn tagged::Head> = Plugin::default(),
        /// Whether the generator is given a class.
        conditional: bool = false,
        /// The weight of the critic's cross-entropy on a labelled batch.
        #[schemars(range(min = 0))]
        critic_weight: f64 = 1.0,
        /// The weight of a conditional generator's cross-entropy.
        #[schemars(range(min = 0))]
        generator_weight: f64 = 1.0,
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
        /// The moving average by its half-life, as papers give it. It takes the place of `average`.
        half_life: Option<HalfLife> = None,
        /// Generator steps between two checkpoints.
        #[schemars(range(min = 1))]
        checkpoint_every: Step = Step::percent(20),
        /// Generator steps between two lines of `metrics.jsonl`, each the mean since the line before.
        #[schemars(range(min = 1))]
        log_every: Step = Step::percent(1),
    }
}

options! {
    /// How long a moving average remembers.
    pub struct HalfLife {
        /// The samples, counted in generator steps of `train.batch`, after which a step has half its weight.
        #[schemars(range(min = 0))]
        samples: f64 = 500_000.0,
        /// The most that it may be, as a share of the samples so far.
        #[schemars(range(min = 0))]
        share: f64 = 0.05,
        /// How `samples` moves.
        ramp: Option<Ramp> = None,
    }
}

impl Train {
    /// The moving average's decay once generator step `step` is finished.
    pub fn decay_at(&self, step: u64) -> f64 {
        let Some(HalfLife { samples, share, ramp }) = &self.half_life else {
            // A short memory at first, so that the random start is soon forgotten.
            return self.average.min((1 + step) as f64 / (10 + step) as f64);
        };
        let samples = ramp.as_ref().map_or(*samples, |ramp| ramp.at(*samples, step));
        0.5_f64.powf(1.0 / f64::min(samples / self.batch as f64, share * step as f64))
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

choices! {
    /// The real samples that generated ones are compared with.
    pub enum RealSplit {
        /// Those that the critic sees, as in most papers.
        Train,
        /// Those that it never sees, so that copying the training set gains nothing.
        HeldOut,
    }
}

options! {
    /// When and how a run is scored.
    pub struct EvalSpec {
        /// Generator steps between two evaluations. The last step is always evaluated.
        #[schemars(range(min = 1))]
        every: Step = Step::percent(10),
        /// How many samples are scored, however many generators share them.
        #[schemars(range(min = 2, max = 1_000_000))]
        samples: i64 = 2500,
        /// The most real samples that they are compared with. From a larger set, the same random choice is always made.
        #[schemars(range(min = 2))]
        real_samples: i64 = 10_000,
        /// Where those real samples come from.
        split: RealSplit = RealSplit::Train,
        /// What is measured. An empty list turns evaluation off.
        metrics: Vec<Plugin<dyn tagged::Metric>> = Vec::new(),
        /// The feature network. Left out, it is one that suits the data, and a mixture's samples are their own features.
        features: Option<Plugin<dyn tagged::Features>> = None,
        /// Other data of the same shape, which a critic with `labels` should be unsure of. It adds the score `unfamiliar_auroc`.
        unfamiliar: Option<Plugin<dyn tagged::Data>> = None,
    }
}
