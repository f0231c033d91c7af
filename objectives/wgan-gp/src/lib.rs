//! Wasserstein GAN with a gradient penalty.

use ganzoo_core::prelude::*;

plugin! {
    /// WGAN-GP (Gulrajani and others, 2017): the gap between mean scores, with the critic's slope drawn towards 1.
    ///
    /// ```text
    /// x̂ = real + u (fake − real),   u uniform on [0, 1), one for each sample
    /// critic:     mean f − mean r + λ mean (‖∇D(x̂)‖ − 1)²
    /// generator:  −mean f
    /// ```
    ///
    /// It logs `slope`, the mean of ‖∇D(x̂)‖. The penalty lets the slope settle above 1, so its distance is the gap over
    /// the root-mean-square slope. A critic with batch norm is refused.
    pub struct WganGpSpec: Objective("wgan-gp") {
        /// The weight of the penalty.
        #[schemars(range(min = 0))]
        lambda: f64 = 10.0,
        /// Whether only slopes above 1 are penalised (WGAN-LP; Petzka, Fischer and Lukovnikov, 2018).
        one_sided: bool = false,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for WganGpSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: true }
    }

    fn measures_length(&self) -> bool {
        true
    }
}

impl Objective for WganGpSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        let slope = game.gradient(&game.between()).norm();
        let gap = Loss::new(game.fake_scores() - game.real_scores());
        let excess = if self.one_sided { (&slope - 1.0).relu() } else { &slope - 1.0 };
        gap.plus("penalty", excess.square() * self.lambda).log("slope", slope)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_scores())
    }

    fn distance(&self, game: &Game) -> Option<Estimate> {
        Some(Estimate::per_unit_slope(game))
    }
}
