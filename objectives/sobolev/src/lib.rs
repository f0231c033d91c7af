//! Sobolev GAN.

use ganzoo_core::prelude::*;

plugin! {
    /// Sobolev GAN (Mroueh and others, 2018): Fisher GAN's form, holding the critic's mean squared gradient at 1.
    ///
    /// ```text
    /// E = mean r − mean f        Ω = ½ mean ‖∇r‖² + ½ mean ‖∇f‖²
    /// critic:     −E + λ(Ω − 1) + (ρ/2)(Ω − 1)²,   then λ ← λ + ρ(Ω − 1)
    /// generator:  −mean f
    /// ```
    ///
    /// It logs `omega`, `lambda` and `ipm` (E/√Ω). The gradient is averaged over real and fake samples themselves, not
    /// over points between them.
    pub struct SobolevSpec: Objective("sobolev") {
        /// The weight of the quadratic penalty, and the multiplier's rate.
        #[schemars(range(min = 0))]
        rho: f64 = 1e-2,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for SobolevSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Objective> {
        Box::new(Sobolev { rho: self.rho, lambda: setup.variable("lambda", 0.0) })
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: true }
    }

    fn measures_length(&self) -> bool {
        true
    }
}

struct Sobolev {
    rho: f64,
    lambda: Variable,
}

impl Objective for Sobolev {
    fn critic_loss(&self, game: &Game) -> Loss {
        let Estimate { gap, scale: omega } = moments(game);
        let (excess, lambda) = (&omega - 1.0, self.lambda.get());
        Loss::new(-&gap)
            .plus("constraint", (&lambda + &excess * (self.rho / 2.0)) * &excess)
            .then_set(&self.lambda, &lambda + excess * self.rho)
            .log("ipm", gap / omega.sqrt())
            .log("omega", omega)
            .log("lambda", lambda)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_scores())
    }

    fn distance(&self, game: &Game) -> Option<Estimate> {
        Some(moments(game))
    }
}

/// E and Ω.
fn moments(game: &Game) -> Estimate {
    let [real, fake] = [game.real(), game.fake()].map(|samples| game.gradient(samples).squared_norm());
    Estimate { gap: game.real_scores().mean() - game.fake_scores().mean(), scale: (real + fake).mean() / 2.0 }
}
