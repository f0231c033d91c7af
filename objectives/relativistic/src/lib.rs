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
    pub struct Relativistic: Objective("relativistic") {}
}

impl ObjectiveSpec for Relativistic {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for Relativistic {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::new((game.fake_scores() - game.real_scores()).softplus())
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new((game.real_scores() - game.fake_scores()).softplus())
    }
}
