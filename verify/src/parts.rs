//! The small plugins that a checked one is run beside. They are in no registry, so no spec can name them.

use std::sync::Arc;

use ganzoo_core::data::{DataSpec, Dataset};
use ganzoo_core::head::LabelHead;
use ganzoo_core::model::{Critic, CriticSpec, Generator, GeneratorSpec};
use ganzoo_core::nn::{Init, Layout, Linear, NormKind, Param, Pass};
use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::torch::RandomSource;
use ganzoo_core::typetag;
use ganzoo_core::update::{Stage, UpdateRuleSpec};

const HIDDEN: i64 = 32;

macro_rules! part {
    ($(#[$doc:meta])* struct $spec:ident: $kind:ident($name:literal) { $($fields:tt)* }) => {
        options! { $(#[$doc])* pub struct $spec { $($fields)* } }

        #[typetag::serde(name = $name)]
        impl tagged::$kind for $spec {}

        impl From<$spec> for Plugin<dyn tagged::$kind> {
            fn from(spec: $spec) -> Self {
                Self::new(Arc::new(spec))
            }
        }
    };
}

part! {
    /// Stands for data that is handed to the trainer.
    struct Given: Data("given samples") {}
}

impl DataSpec for Given {
    fn load(&self) -> Result<Dataset> {
        bail!("these samples are never loaded")
    }
}

part! {
    /// A mean and a log deviation for each number of a sample, which start near the unit Gaussian.
    struct GaussianSpec: Generator("a Gaussian") { numbers: i64 = 1 }
}

struct Gaussian {
    mean: Param,
    log_deviation: Param,
    shape: Shape,
}

impl GeneratorSpec for GaussianSpec {
    fn latent(&self) -> i64 {
        self.numbers
    }

    fn build(&self, layout: &mut Layout, _: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        let [mean, log_deviation] =
            ["mean", "log_deviation"].map(|name| layout.param(name, &[self.numbers], Init::Normal(0.1)));
        Ok(Box::new(Gaussian { mean, log_deviation, shape }))
    }
}

impl Generator for Gaussian {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        let noise = input.narrow(1, 0, self.shape.numel());
        (noise * pass.param(self.log_deviation).exp() + pass.param(self.mean)).unflatten(1, self.shape.dims())
    }
}

part! {
    /// One hidden layer.
    struct SmoothSpec: Critic("a smooth critic") {}
}

struct Smooth(Linear);

impl CriticSpec for SmoothSpec {
    fn norm(&self) -> NormKind {
        NormKind::None
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let (weight, bias) = (Init::Normal((0.75 / shape.numel() as f64).sqrt()), Init::Normal(0.25));
        Ok(Box::new(Smooth(Linear::with_init(layout, "hidden", [shape.numel(), HIDDEN], weight, Some(bias)))))
    }
}

impl Critic for Smooth {
    fn features(&self, pass: &Pass, samples: &Tensor) -> Tensor {
        // Finite differences of an input gradient would jump at a ReLU's kink.
        (self.0.forward(pass, &samples.flatten(1, -1)) * 4.0).silu() / 4.0
    }

    fn width(&self) -> i64 {
        HIDDEN
    }
}

part! {
    /// The logistic loss, with a penalty on the critic's slope if `penalised` is set.
    struct Logistic: Objective("the logistic loss") { penalised: bool = false }
}

impl ObjectiveSpec for Logistic {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for Logistic {
    fn critic_loss(&self, game: &Game) -> Loss {
        let slope = self.penalised.then(|| game.gradient(game.real()).squared_norm());
        let loss = Loss::term("logistic", (-game.real_scores()).softplus() + game.fake_scores().softplus());
        slope.into_iter().fold(loss, |loss, slope| loss.plus("slope", slope * 0.01))
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::term("logistic", (-game.fake_scores()).softplus())
    }
}

part! {
    /// RMSprop with momentum.
    struct DescentSpec: Sampler("normalised descent") {
        lr: f64 = 3e-3,
        schedule: Schedule = Schedule { start: Step::At(u64::MAX), end: Step::At(u64::MAX), ..Schedule::default() },
    }
}

struct Descent {
    momentum: Tensor,
    square: Tensor,
    step_size: Tensor,
}

impl SamplerSpec for DescentSpec {
    fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
        let lr = self.lr;
        let (momentum, square) = (setup.zeros("gradient"), setup.zeros("squared gradient"));
        Box::new(Descent { momentum, square, step_size: setup.scheduled(move |now| lr * now.rate) })
    }

    fn schedule(&self) -> &Schedule {
        &self.schedule
    }
}

impl PosteriorSampler for Descent {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, _: &RandomSource) {
        let _ = self.momentum.lerp_(&gradient, 0.5);
        let _ = self.square.lerp_(&gradient.square(), 0.1);
        *weights -= &self.momentum / (self.square.sqrt() + 1e-8) * &self.step_size;
    }
}

part! {
    /// The critic's updates and then the generator's, less those of a player that rests.
    struct InTurn: Update("each in turn") { rests: [bool; 2] = [false; 2] }
}

impl UpdateRuleSpec for InTurn {
    fn stages(&self, critic_steps: u64) -> Vec<Stage> {
        let turns = std::iter::repeat_n(Turn::Critic, critic_steps as usize).chain([Turn::Generator]);
        turns.filter(|&turn| !self.rests[turn as usize]).map(Stage::Update).collect()
    }
}

part! {
    /// Leaves the score as it is.
    struct Unchanged: Head("the score unchanged") {}
}

impl LabelHead for Unchanged {
    fn score(&self, linear: &Value, _: &Tensor, _: Option<&Tensor>) -> Value {
        linear.clone()
    }
}
