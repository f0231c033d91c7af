//! Penalties on the critic's gradient at the samples themselves.

use ganzoo_core::prelude::*;

macro_rules! gradient_penalty {
    ($(#[$doc:meta])* $spec:ident($name:literal) at $samples:ident) => {
        plugin! {
            $(#[$doc])*
            pub struct $spec: Regularizer($name) {
                /// The penalty's weight, γ.
                #[schemars(range(min = 0))]
                gamma: f64 = 0.1,
                /// How γ moves.
                ramp: Option<Ramp> = None,
            }
            recommends "defaults.yaml"
        }

        impl RegularizerSpec for $spec {
            fn build(&self, setup: &Setup) -> Box<dyn Regularizer> {
                let ramped = self.ramp.as_ref().map(|ramp| setup.ramped(self.gamma, ramp));
                Box::new(Penalty { name: $name, gamma: self.gamma, ramped, at: |game| game.$samples() })
            }

            fn needs(&self) -> Needs {
                Needs { independent_scores: true }
            }
        }
    };
}

gradient_penalty! {
    /// R1 (Mescheder, Geiger and Nowozin, 2018): `(γ/2) mean ‖∇D(real)‖²`.
    R1("r1") at real
}

gradient_penalty! {
    /// R2 (Mescheder, Geiger and Nowozin, 2018): `(γ/2) mean ‖∇D(fake)‖²`.
    R2("r2") at fake
}

struct Penalty {
    name: &'static str,
    gamma: f64,
    /// In place of `gamma`, if that moves.
    ramped: Option<Value>,
    at: for<'a> fn(&'a Game) -> &'a Samples,
}

impl Regularizer for Penalty {
    fn critic_loss(&self, game: &Game) -> Loss {
        let squares = game.gradient((self.at)(game)).squared_norm();
        Loss::term(
            self.name,
            match &self.ramped {
                Some(gamma) => squares * (gamma / 2.0),
                None => squares * (self.gamma / 2.0),
            },
        )
    }
}
