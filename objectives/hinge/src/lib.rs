//! The hinge loss.

use ganzoo_core::prelude::*;

plugin! {
    /// The hinge loss (Lim and Ye, 2017): the critic separates real from fake by a margin. It is usually paired with
    /// spectral norm.
    ///
    /// ```text
    /// critic:     mean relu(1 − r) + mean relu(1 + f)
    /// generator:  −mean f
    /// ```
    pub struct Hinge: Objective("hinge") {}
    recommends "defaults.yaml"
}

impl ObjectiveSpec for Hinge {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for Hinge {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::new((1.0 - game.real_scores()).relu() + (1.0 + game.fake_scores()).relu())
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_scores())
    }
}
