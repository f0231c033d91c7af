//! Least-squares GAN.

use ganzoo_core::prelude::*;

plugin! {
    /// Least-squares GAN (Mao and others, 2017): the critic regresses real samples to 1 and fakes to 0.
    ///
    /// ```text
    /// critic:     ½ mean (r − 1)² + ½ mean f²
    /// generator:  ½ mean (f − 1)²
    /// ```
    pub struct LeastSquares: Objective("least-squares") {}
    recommends "defaults.yaml"
}

impl ObjectiveSpec for LeastSquares {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for LeastSquares {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::new(((game.real_scores() - 1.0).square() + game.fake_scores().square()) / 2.0)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new((game.fake_scores() - 1.0).square() / 2.0)
    }
}
