//! Matching the mean of frozen features, without bias.

use ganzoo_core::prelude::*;

plugin! {
    /// The generator matches the mean of the features `h` of the critic's frozen network, as in GFMN (dos Santos and others,
    /// 2019). A critic with no such network gives the features of its last layer.
    ///
    /// ```text
    /// u = h(fake) − mean h(real)        generator:  weight · mean over pairs i ≠ j of ⟨uᵢ, uⱼ⟩
    /// ```
    ///
    /// That estimates the squared distance between the two means. `feature-matching` keeps the pairs i = j too, which
    /// in a small batch rewards fakes for being alike.
    ///
    /// Departures from the paper: it also matches variances, has no critic, and keeps a running mean of the fakes too.
    pub struct MeanMatching: Regularizer("mean-matching") {
        /// The term's weight.
        #[schemars(range(min = 0))]
        weight: f64 = 1.0,
    }
}

impl RegularizerSpec for MeanMatching {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }

    fn turns(&self) -> &[Turn] {
        &[Turn::Generator]
    }

    fn reads_frozen_features(&self) -> bool {
        true
    }
}

impl Regularizer for MeanMatching {
    fn generator_loss(&self, game: &Game) -> Loss {
        let fake = game.fake_output();
        let gaps = fake.frozen.clone().unwrap_or_else(|| &fake.features - &game.real_output().features.mean());
        let count = gaps.axes()[3] as f64;
        let over_pairs = (gaps.mean().squared_norm() * count - gaps.squared_norm().mean()) / (count - 1.0).max(1.0);
        Loss::term("means", over_pairs * self.weight)
    }
}
