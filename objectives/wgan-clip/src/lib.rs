//! Wasserstein GAN with weight clipping.

use ganzoo_core::prelude::*;

plugin! {
    /// Wasserstein GAN (Arjovsky, Chintala and Bottou, 2017): the gap between mean scores, with bounded weights.
    ///
    /// ```text
    /// critic:     mean f − mean r,   then clamp every weight to [−clip, clip]
    /// generator:  −mean f
    /// ```
    ///
    /// Its distance is the gap over the critic's root-mean-square slope between real and fake, since clipping alone
    /// fixes no scale. A sampler with momentum bounces off the bound.
    ///
    /// Departure from the paper: its clip of 0.01 with five critic steps learns slowly, so the default is wider.
    pub struct WganClipSpec: Objective("wgan-clip") {
        /// The largest size of a critic's weight.
        #[schemars(extend("exclusiveMinimum" = 0))]
        clip: f64 = 0.1,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for WganClipSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }

    fn measures_length(&self) -> bool {
        true
    }
}

impl Objective for WganClipSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::new(game.fake_scores() - game.real_scores())
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_scores())
    }

    fn project(&self, weights: &Tensor) -> Option<Tensor> {
        Some(weights.clamp(-self.clip, self.clip))
    }

    fn distance(&self, game: &Game) -> Option<Estimate> {
        Some(Estimate::per_unit_slope(game))
    }
}
