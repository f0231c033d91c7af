//! DRAGAN.

use ganzoo_core::prelude::*;

plugin! {
    /// DRAGAN (Kodali and others, 2017): draws the critic's slope towards 1 near the real samples.
    ///
    /// ```text
    /// x̂ = real + a · ½ sd · u,   a uniform on [0, 1) for each sample, u for each number, sd over the whole batch
    /// critic:  λ mean (‖∇D(x̂)‖ − 1)²
    /// ```
    pub struct Dragan: Regularizer("dragan") {
        /// The penalty's weight.
        #[schemars(range(min = 0))]
        lambda: f64 = 10.0,
    }
    recommends "defaults.yaml"
}

impl RegularizerSpec for Dragan {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: true }
    }
}

impl Regularizer for Dragan {
    fn critic_loss(&self, game: &Game) -> Loss {
        let (real, random) = (game.real(), game.random());
        let furthest = real.map(|real| real + random.uniform(&real.size()) * real.std(false) * 0.5);
        let nearby = real.mix(&furthest, &Value::new(random.uniform(&real.axes())));
        Loss::term("dragan", (game.gradient(&nearby).norm() - 1.0).square() * self.lambda)
    }
}
