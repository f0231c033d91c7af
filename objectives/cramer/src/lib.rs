//! Cramér GAN.

use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;

plugin! {
    /// Cramér GAN (Bellemare and others, 2017): the energy distance between the critic's outputs `h`.
    ///
    /// ```text
    /// c(x) = ‖h(x) − h(y′)‖ − ‖h(x)‖,   for independent fakes y and y′
    /// critic:     mean c(y) − mean c(real) + λ mean (‖∇c(x̂)‖ − 1)²,   x̂ between real and y
    /// generator:  mean ‖h(real) − h(y)‖ + ‖h(real) − h(y′)‖ − ‖h(y) − h(y′)‖
    /// ```
    ///
    /// Departure from the paper: y′ is another fake of the same batch, which saves a pass of both networks.
    pub struct CramerSpec: Objective("cramer") {
        /// How many numbers the critic gives for a sample.
        #[schemars(range(min = 1, max = 4096))]
        features: i64 = 256,
        /// The weight of the gradient penalty.
        #[schemars(range(min = 0))]
        lambda: f64 = 10.0,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for CramerSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: true }
    }

    fn outputs(&self) -> i64 {
        self.features
    }

    fn bypasses_score(&self) -> bool {
        true
    }
}

impl Objective for CramerSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        let other = partners(&game.fake_output().vector);
        let witness = |output: &Output| length(&(&output.vector - &other)) - length(&output.vector);
        let slope = game.gradient_of(&game.between(), witness).norm();
        Loss::new(witness(game.fake_output()) - witness(game.real_output()))
            .plus("penalty", (&slope - 1.0).square() * self.lambda)
            .log("slope", slope)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        let (real, fake) = (&game.real_output().vector, &game.fake_output().vector);
        let other = partners(fake);
        Loss::new(length(&(real - fake)) + length(&(real - &other)) - length(&(fake - &other)))
    }
}

/// A norm whose second derivative is finite at 0.
fn length(vectors: &Samples) -> Value {
    (vectors.squared_norm() + 1e-12).sqrt()
}

/// For each fake, the one before it in the batch. Where generators are pooled, it comes from each of them in turn.
fn partners(fakes: &Samples) -> Samples {
    let [_, _, generators, batch] = fakes.axes();
    fakes.map(|fakes| {
        let count = |length| Tensor::arange(length, (Kind::Int64, fakes.device()));
        let sources = (count(generators).unsqueeze(1) + count(batch)).remainder(generators);
        fakes.roll([1], [3]).gather(2, &sources.unsqueeze(2).expand_as(fakes), false)
    })
}
