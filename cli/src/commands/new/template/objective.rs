//! The `template-name` objective.

use ganzoo_core::prelude::*;

plugin! {
    /// The logistic loss, with a penalty that keeps the real scores small.
    ///
    /// ```text
    /// critic:     mean softplus(−r) + mean softplus(f) + drift · mean r²
    /// generator:  mean softplus(−f)
    /// ```
    pub struct TemplateNameSpec: Objective("template-name") {
        /// The weight of the penalty.
        #[schemars(range(min = 0))]
        drift: f64 = 1e-3,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for TemplateNameSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for TemplateNameSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        let (real, fake) = (game.real_scores(), game.fake_scores());
        Loss::new((-&real).softplus() + fake.softplus()).plus("drift", real.square() * self.drift)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new((-game.fake_scores()).softplus())
    }
}
