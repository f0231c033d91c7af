//! f-GAN.

use std::f64::consts::LN_2;

use ganzoo_core::prelude::*;

/// Past this, an exponential goes on as a straight line.
const LARGEST_EXPONENT: f64 = 10.0;

choices! {
    /// A divergence of the real distribution from the generated one.
    pub enum Divergence {
        /// Kullback-Leibler: g = v, and f*(t) = e^(t − 1).
        Kl,
        /// The same in reverse: g = −e^(−v), and f*(t) = −1 − ln(−t).
        ReverseKl,
        /// Pearson's χ²: g = v, and f*(t) = t²/4 + t.
        Pearson,
        /// Squared Hellinger, from 0 to 2: g = 1 − e^(−v), and f*(t) = t/(1 − t).
        Hellinger,
        /// Twice Jensen-Shannon, from 0 to ln 4: g = ln 2 − softplus(−v), and f*(t) = −ln(2 − eᵗ).
        JensenShannon,
        /// Total variation, from 0 to 1: g = ½ tanh v, and f*(t) = t.
        TotalVariation,
    }
}

plugin! {
    /// f-GAN (Nowozin, Cseke and Tomioka, 2016): a lower bound on any of six divergences, which the critic raises.
    ///
    /// ```text
    /// critic:     mean f*(g(f)) − mean g(r) + (γ/2) (mean ‖∇r‖² + mean ‖∇f‖²)
    /// generator:  −mean g(f)
    /// ```
    ///
    /// The bound is its distance, so `ganzoo distance A B --objective f-gan` estimates the divergence of A from B.
    ///
    /// The penalty is not in the paper, whose loss is `gamma: 0`. Without it, most of the divergences saturate or overflow
    /// where real and fake samples do not overlap. A distance leaves it out, since it would lower the bound.
    ///
    /// Another departure: an exponential goes on as a straight line past e¹⁰, so that no score overflows it.
    pub struct FGanSpec: Objective("f-gan") {
        /// The divergence.
        divergence: Divergence = Divergence::JensenShannon,
        /// The weight of the gradient penalty, γ.
        #[schemars(range(min = 0))]
        gamma: f64 = 0.1,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for FGanSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: self.gamma > 0.0 }
    }
}

impl Objective for FGanSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        if self.gamma == 0.0 || !game.has_generator() {
            return Loss::new(-self.bound(game));
        }
        let [real, fake] = [game.real(), game.fake()].map(|samples| game.gradient(samples).squared_norm().mean());
        Loss::new(-self.bound(game)).plus("penalty", (real + fake) * (self.gamma / 2.0))
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-self.activation(game.fake_scores()))
    }

    fn distance(&self, game: &Game) -> Option<Estimate> {
        let gap = self.bound(game);
        Some(Estimate { scale: gap.map(Tensor::ones_like), gap })
    }
}

impl FGanSpec {
    fn bound(&self, game: &Game) -> Value {
        self.activation(game.real_scores()).mean() - self.conjugate(game.fake_scores()).mean()
    }

    /// g(v).
    fn activation(&self, v: Value) -> Value {
        match self.divergence {
            Divergence::Kl | Divergence::Pearson => v,
            Divergence::ReverseKl => -exp(-v),
            Divergence::Hellinger => 1.0 - exp(-v),
            Divergence::JensenShannon => LN_2 - (-v).softplus(),
            Divergence::TotalVariation => v.tanh() / 2.0,
        }
    }

    /// f*(g(v)), simplified so that it loses no digits.
    fn conjugate(&self, v: Value) -> Value {
        match self.divergence {
            Divergence::Kl => exp(v - 1.0),
            Divergence::ReverseKl => v - 1.0,
            Divergence::Pearson => v.square() / 4.0 + v,
            Divergence::Hellinger => exp(v) - 1.0,
            Divergence::JensenShannon => v.softplus() - LN_2,
            Divergence::TotalVariation => v.tanh() / 2.0,
        }
    }
}

fn exp(x: Value) -> Value {
    x.map(|x| x.clamp_max(LARGEST_EXPONENT)).exp() * ((x - LARGEST_EXPONENT).relu() + 1.0)
}
