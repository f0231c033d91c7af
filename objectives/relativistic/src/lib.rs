//! The relativistic GAN.

use ganzoo_core::prelude::*;

plugin! {
    /// The paired relativistic GAN (Jolicoeur-Martineau, 2019): each real sample should outscore the fake beside it.
    ///
    /// ```text
    /// critic:     mean softplus(f − r)
    /// generator:  mean softplus(r − f)
    /// ```
    ///
    /// With the regularizers `r1` and `r2` it is the loss of R3GAN (Huang and others, 2024).
    pub struct Relativistic: Objective("relativistic") {
        /// Whether each score is set against the other side's mean: `softplus(mean f − r) + softplus(f − mean r)`.
        average: bool = false,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for Relativistic {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for Relativistic {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::new(self.prefers(game.real_scores(), game.fake_scores()))
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        let real = game.real_scores();
        Loss::new(self.prefers(game.fake_scores(), real))
    }
}

impl Relativistic {
    /// The loss of a player that wants `high` to outscore `low`.
    fn prefers(&self, high: Value, low: Value) -> Value {
        if self.average {
            (low.mean() - &high).softplus() + (low - high.mean()).softplus()
        } else {
            (low - high).softplus()
        }
    }
}
