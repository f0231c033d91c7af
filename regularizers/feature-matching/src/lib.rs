//! Feature matching.

mod means;

use ganzoo_core::prelude::*;

plugin! {
    /// Feature matching (Salimans and others, 2016): the generator also matches the mean of the critic's features `h`.
    ///
    /// ```text
    /// generator:  weight · ‖mean h(real) − mean h(fake)‖²
    /// ```
    pub struct FeatureMatching: Regularizer("feature-matching") {
        /// The term's weight.
        #[schemars(range(min = 0))]
        weight: f64 = 1.0,
    }
}

impl RegularizerSpec for FeatureMatching {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }

    fn turns(&self) -> &[Turn] {
        &[Turn::Generator]
    }
}

impl Regularizer for FeatureMatching {
    fn generator_loss(&self, game: &Game) -> Loss {
        let gap = &game.real_output().features.mean() - &game.fake_output().features.mean();
        Loss::term("matching", gap.squared_norm() * self.weight)
    }
}
