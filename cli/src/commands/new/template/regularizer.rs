//! The `template-name` regularizer.

use ganzoo_core::prelude::*;

plugin! {
    /// Keeps the real scores small: `weight · mean r²`.
    pub struct TemplateNameSpec: Regularizer("template-name") {
        /// The penalty's weight.
        #[schemars(range(min = 0))]
        weight: f64 = 1e-3,
    }
    recommends "defaults.yaml"
}

impl RegularizerSpec for TemplateNameSpec {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }
}

impl Regularizer for TemplateNameSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::term("template-name", game.real_scores().square() * self.weight)
    }
}
