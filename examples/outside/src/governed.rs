//! A gradient penalty that tunes its own weight.

use ganzoo_core::prelude::*;

plugin! {
    /// The logistic loss with a gradient penalty on real samples, whose weight γ rises while the critic is too sure.
    ///
    /// ```text
    /// critic:     mean softplus(−r) + mean softplus(f) + (γ/2) mean ‖∇r‖²
    ///             then ln γ ← ln γ + rate · (mean sigmoid(r − f) − target), within [−7, 2]
    /// generator:  mean softplus(−f)
    /// ```
    pub struct GovernedSpec: Objective("governed") {
        /// How sure the critic should be that a real sample outranks a fake.
        #[schemars(range(min = 0.5, max = 1))]
        target: f64 = 0.7,
        /// How quickly γ moves.
        #[schemars(range(min = 0))]
        rate: f64 = 0.01,
    }
}

impl ObjectiveSpec for GovernedSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Objective> {
        Box::new(Governed { spec: self.clone(), log_gamma: setup.variable("log_gamma", -3.0) })
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: true }
    }
}

struct Governed {
    spec: GovernedSpec,
    log_gamma: Variable,
}

impl Objective for Governed {
    fn critic_loss(&self, game: &Game) -> Loss {
        let steepness = game.gradient(game.real()).squared_norm();
        let (real, fake, gamma) = (game.real_scores(), game.fake_scores(), self.log_gamma.get().exp());
        let excess = (&real - &fake).sigmoid().mean() - self.spec.target;
        let next = self.log_gamma.get() + excess * self.spec.rate;
        Loss::new((-real).softplus() + fake.softplus())
            .plus("penalty", &gamma / 2.0 * steepness.mean())
            .then_set(&self.log_gamma, next.map(|it| it.clamp(-7.0, 2.0)))
            .log("gamma", gamma)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new((-game.fake_scores()).softplus())
    }
}
