//! Fisher GAN.

use ganzoo_core::prelude::*;

plugin! {
    /// Fisher GAN (Mroueh and Sercu, 2017): the gap between mean scores, with the scores' second moment held at 1.
    ///
    /// ```text
    /// E = mean r − mean f        Ω = ½ mean r² + ½ mean f²
    /// critic:     −E + λ(Ω − 1) + (ρ/2)(Ω − 1)²,   then λ ← λ + ρ(Ω − 1)
    /// generator:  −mean f
    /// ```
    ///
    /// It logs `gap` (E), `omega`, `lambda` and `ipm` (E/√Ω), which estimates the χ² distance and is at most 2. At the
    /// fixed point Ω = 1 and λ = χ²/2. With several generators, the moments are pooled over them.
    ///
    /// Departures from the paper: λ has the opposite sign, so that it is positive, and is kept in f64. The paper's ρ of
    /// 1e-6 needs some 500,000 steps to tighten the constraint, so the default is larger.
    pub struct FisherSpec: Objective("fisher") {
        /// The weight of the quadratic penalty, and the multiplier's rate.
        #[schemars(range(min = 0))]
        rho: f64 = 1e-2,
        /// L2 decay on all of the critic but its last layer.
        #[schemars(range(min = 0))]
        feature_decay: f64 = 1e-6,
        /// Further L2 decay on those weights, of this many times E. It keeps the critic smooth, so that it draws samples to distant
        /// modes. A fixed decay as strong would flatten the critic to a constant once the samples are close.
        #[schemars(range(min = 0))]
        gap_decay: f64 = 0.0,
        /// L2 decay on the critic's last layer.
        #[schemars(range(min = 0))]
        head_decay: f64 = 1e-3,
    }
    recommends "defaults.yaml"
}

describe![
    Logged::new("lambda", "Multiplier λ", "The weight that holds the critic to its constraint. It should level off."),
    Logged::new("omega", "Constraint Ω", "The size of the critic, which the objective holds near 1."),
    Logged::new("ipm", "IPM", "The critic's mean score for real samples, less that for generated ones."),
];

impl ObjectiveSpec for FisherSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Objective> {
        Box::new(Fisher { spec: self.clone(), lambda: setup.variable("lambda", 0.0) })
    }
}

struct Fisher {
    spec: FisherSpec,
    lambda: Variable,
}

impl Objective for Fisher {
    fn critic_loss(&self, game: &Game) -> Loss {
        let Estimate { gap, scale: omega } = moments(game);
        let (excess, lambda, rho) = (&omega - 1.0, self.lambda.get(), self.spec.rho);
        let smoothing = match self.spec.gap_decay {
            0.0 => Loss::default(),
            strength => Loss::default().decay(Part::Features, gap.relu() * strength),
        };
        Loss::new(-&gap)
            .and(smoothing)
            .plus("constraint", (&lambda + &excess * (rho / 2.0)) * &excess)
            .decay(Part::Features, self.spec.feature_decay)
            .decay(Part::Head, self.spec.head_decay)
            .then_set(&self.lambda, &lambda + excess * rho)
            .log("ipm", &gap / omega.sqrt())
            .log("gap", gap)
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
    let (real, fake) = (game.real_scores(), game.fake_scores());
    Estimate { gap: real.mean() - fake.mean(), scale: (real.square() + fake.square()).mean() / 2.0 }
}
