//! Stochastic-gradient Hamiltonian Monte Carlo, and its two close relatives.

mod dynamics;

use dynamics::{Dynamics, Friction, Settings};
use ganzoo_core::prelude::*;

/// Declares a sampler with the options that all three share, after its own.
macro_rules! sampler {
    ($(#[$doc:meta])* $spec:ident($name:literal) { $($own:tt)* } $friction:expr) => {
        plugin! {
            $(#[$doc])*
            pub struct $spec: Sampler($name) {
                /// The step, h.
                #[schemars(extend("exclusiveMinimum" = 0))]
                lr: f64 = 1e-4,
                $($own)*
                /// T. 1 is the posterior itself, and 0 is an optimizer.
                #[schemars(range(min = 0))]
                temperature: f64 = 0.01,
                /// The deviation of the Gaussian prior on each weight, σ.
                #[schemars(extend("exclusiveMinimum" = 0))]
                prior_std: f64 = 1.0,
                /// Whether each weight's step is h/(√V + damping), where V is its gradient's recent mean square.
                precondition: bool = true,
                /// Bounds the step, and so the noise, of a weight whose gradient has died away.
                #[schemars(extend("exclusiveMinimum" = 0))]
                damping: f64 = 1e-5,
                /// The step after which samples are kept. From then on V is frozen while noise is added, unless this is under
                /// 100 steps, which are too few to measure it.
                burn_in: Step = Step::percent(95),
                /// Steps between two kept samples.
                #[schemars(range(min = 1))]
                keep_every: Step = Step::Share("0.5%".into()),
                /// How many samples each chain keeps. The oldest makes way, and cycles share them evenly. `chains.kept_mib` bounds
                /// them too.
                #[schemars(range(min = 1, max = 10_000))]
                keep: u64 = 10,
                /// How the step changes.
                schedule: Schedule = Schedule::default(),
            }
            recommends "defaults.yaml"
        }

        impl SamplerSpec for $spec {
            fn build(&self, setup: &mut SamplerSetup) -> Box<dyn PosteriorSampler> {
                let Self { lr, temperature, prior_std, .. } = *self;
                let friction: fn(&Self) -> Friction = $friction;
                let damping = self.precondition.then_some(self.damping);
                let burn_in = self.burn_in.get();
                let settings = Settings { lr, friction: friction(self), temperature, prior_std, damping, burn_in };
                Box::new(Dynamics::new(settings, setup))
            }

            fn schedule(&self) -> &Schedule {
                &self.schedule
            }

            fn keeping(&self) -> Option<Keeping> {
                Some(Keeping { burn_in: self.burn_in.get(), every: self.keep_every.get(), most: self.keep })
            }
        }
    };
}

sampler! {
    /// Stochastic-gradient Hamiltonian Monte Carlo (Chen, Fox and Guestrin, 2014), the sampler of Bayesian GAN.
    ///
    /// With mean loss L and N real samples, it targets `exp(−(N·L + ‖θ‖²/2σ²) / T)`:
    ///
    /// ```text
    /// v ← (1 − α)v − h(∇L + θ/(Nσ²)) + Normal(0, variance 2αhT/N)        θ ← θ + v
    /// ```
    ///
    /// That is a Bayesian posterior when L is a negative log-likelihood, as with `standard`. With another objective it is
    /// a generalised (Gibbs) posterior. With the preconditioner it samples exactly only once V is frozen.
    ///
    /// It logs `kinetic_temperature`, `(1 − α/2) · mean(v²N/h)`. That reads T in equilibrium, and more while drift or the
    /// noise of the batches heats the chain. Where an objective bounds the weights, the momentum is reflected.
    ///
    /// Departures from Bayesian GAN (Saatchi and Wilson, 2017): the preconditioned burn-in takes the place of its first
    /// 5,000 steps of Adam, and the default temperature is cold. The authors' code adds almost no noise, so it is in effect
    /// an ensemble; this follows the equations.
    Sghmc("sghmc") {
        /// The share of the momentum that is lost at each step, α.
        #[schemars(range(max = 1), extend("exclusiveMinimum" = 0))]
        friction: f64 = 0.5,
    }
    |spec| Friction { injected: spec.friction, inertia: None }
}

sampler! {
    /// Stochastic-gradient Langevin dynamics (Welling and Teh, 2011): `sghmc` with a friction of 1.
    ///
    /// ```text
    /// θ ← θ − h(∇L + θ/(Nσ²)) + Normal(0, variance 2hT/N)
    /// ```
    Sgld("sgld") {}
    |_| Friction { injected: 1.0, inertia: None }
}

sampler! {
    /// The stochastic-gradient Nosé-Hoover thermostat (Ding and others, 2014): `sghmc` with a friction ζ that rises
    /// when the chain runs hot, and so absorbs the noise of the batches.
    ///
    /// ```text
    /// v ← (1 − ζ)v − h(∇L + θ/(Nσ²)) + Normal(0, variance 2αhT/N)        θ ← θ + v
    /// ζ ← ζ + ((1 − ζ/2) mean(v²N/h) / T − 1) / inertia,   kept within [0, 1]
    /// ```
    ///
    /// It logs `kinetic_temperature` and `friction` (ζ). Departures from the paper: the factor (1 − ζ/2) removes the bias
    /// of the finite step, without which it diverges from α = 0.5. The excess is relative to hT/N, which for a network is
    /// so small that the absolute excess would never move ζ; an `inertia` of N/(hT) gives the paper's rule.
    Sgnht("sgnht") {
        /// The friction that the noise is sized for, α, and ζ's first value.
        #[schemars(range(max = 1), extend("exclusiveMinimum" = 0))]
        friction: f64 = 0.5,
        /// The thermostat's mass. Less makes ζ react sooner.
        #[schemars(extend("exclusiveMinimum" = 0))]
        inertia: f64 = 1000.0,
    }
    |spec| Friction { injected: spec.friction, inertia: Some(spec.inertia) }
}
