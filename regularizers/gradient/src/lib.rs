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
            }
            recommends "defaults.yaml"
        }

        impl RegularizerSpec for $spec {
            fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
                Box::new(self.clone())
            }

            fn needs(&self) -> Needs {
                Needs { independent_scores: true }
            }
        }

        impl Regularizer for $spec {
            fn critic_loss(&self, game: &Game) -> Loss {
                Loss::term($name, game.gradient(game.$samples()).squared_norm() * (self.gamma / 2.0))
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
