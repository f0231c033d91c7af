//! Langevin dynamics with momentum, a preconditioner and a thermostat.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::{Formula, Number, RandomSource};

/// The decay of the preconditioner's mean square.
const MEMORY: f64 = 0.99;
/// A shorter burn-in ends before that mean has settled.
const SHORTEST_BURN_IN: u64 = 100;
/// Bounds one move of the thermostat, since a chain that is still drifting can be hotter by many orders.
const MOST_EXCESS: f64 = 10.0;

describe![
    Logged {
        name: "kinetic_temperature",
        title: "Kinetic temperature",
        note: "How fast the sampler's weights move. A chain that samples its posterior sits on the dashed target. Above it, \
               gradients still drive the weights more than the sampler's own noise does.",
        target: Some("temperature"),
    },
    Logged::new("friction", "Friction", "What the thermostat sets to hold the kinetic temperature at its target."),
];

#[derive(Clone, Copy)]
pub struct Friction {
    /// α, which sizes the noise.
    pub injected: f64,
    /// The mass of the thermostat, if there is one.
    pub inertia: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub lr: f64,
    pub friction: Friction,
    pub temperature: f64,
    pub prior_std: f64,
    /// Set if there is a preconditioner.
    pub damping: Option<f64>,
    pub burn_in: u64,
}

pub struct Dynamics {
    settings: Settings,
    data_count: f64,
    velocity: Tensor,
    /// ζ, which stays at α without a thermostat.
    friction: Tensor,
    preconditioner: Option<Preconditioner>,
    /// −h.
    step_size: Tensor,
    /// The deviation of the noise.
    jitter: Tensor,
}

struct Preconditioner {
    square: Tensor,
    /// How far `square` moves at this update.
    adaptation: Tensor,
    damping: f64,
}

/// The move of a weight whose every step has the same size.
#[derive(Clone, Copy)]
struct Plain {
    /// 1/(Nσ²).
    prior: f64,
}

impl Formula<2, 5> for Plain {
    #[inline(always)]
    fn next<N: Number>(self, [weight, velocity]: [N; 2], [gradient, noise, step_size, jitter, kept]: [N; 5]) -> [N; 2] {
        let gradient = weight.clone() * self.prior + gradient;
        let velocity = (velocity * kept).add_product(gradient, step_size).add_product(noise, jitter);
        [weight + velocity.clone(), velocity]
    }
}

/// The move of a weight that has its own h: the gradient is scaled by the root twice, and the noise once.
#[derive(Clone, Copy)]
struct Preconditioned {
    prior: f64,
    damping: f64,
}

impl Formula<3, 6> for Preconditioned {
    #[inline(always)]
    fn next<N: Number>(self, [weight, velocity, square]: [N; 3], inputs: [N; 6]) -> [N; 3] {
        let [gradient, noise, step_size, jitter, kept, adaptation] = inputs;
        let gradient = weight.clone() * self.prior + gradient;
        let change = gradient.clone().square() - square.clone();
        let square = square.add_product(change, adaptation);
        let root = (square.clone().sqrt() + self.damping).rsqrt();
        let kick = (gradient * root.clone() * step_size).add_product(noise, jitter);
        let velocity = (velocity * kept).add_product(kick, root);
        [weight + velocity.clone(), velocity, square]
    }
}

impl Dynamics {
    pub fn new(settings: Settings, setup: &mut SamplerSetup) -> Self {
        let Settings { lr, friction, temperature, burn_in, .. } = settings;
        let data_count = setup.data_count as f64;
        let variance = 2.0 * friction.injected * lr * temperature / data_count;
        let preconditioner = settings.damping.map(|damping| Preconditioner {
            square: setup.zeros("square"),
            adaptation: setup.scheduled(move |now| {
                match now.step < burn_in || !now.sampling || burn_in < SHORTEST_BURN_IN {
                    true => (1.0 - MEMORY) / (1.0 - MEMORY.powf(now.update as f64)),
                    false => 0.0,
                }
            }),
            damping,
        });
        Self {
            settings,
            data_count,
            velocity: setup.zeros("velocity"),
            friction: setup.per_chain("friction", friction.injected),
            preconditioner,
            step_size: setup.scheduled(move |now| -lr * now.rate),
            jitter: setup.scheduled(move |now| if now.sampling { (variance * now.rate).sqrt() } else { 0.0 }),
        }
    }

    /// `(1 − ζ/2) mean(v²N/h)` for each chain, which is T in equilibrium.
    fn kinetic_temperature(&self) -> Tensor {
        let mut energy = self.velocity.square();
        if let Some(Preconditioner { square, damping, .. }) = &self.preconditioner {
            energy *= square.sqrt().g_add_scalar_(*damping);
        }
        energy.mean_dim(1, true, None) * (&self.friction * 0.5 - 1.0) * self.data_count / &self.step_size
    }
}

impl PosteriorSampler for Dynamics {
    fn step(&mut self, weights: &mut Tensor, gradient: Tensor, noise: &RandomSource) {
        let Self { velocity, step_size, jitter, settings, .. } = &*self;
        let noise = if settings.temperature > 0.0 { &noise.normal(&weights.size()) } else { jitter };
        let (prior, kept) = (1.0 / (self.data_count * settings.prior_std.powi(2)), 1.0 - &self.friction);
        match &self.preconditioner {
            None => Plain { prior }.update([weights, velocity], [&gradient, noise, step_size, jitter, &kept]),
            Some(Preconditioner { square, adaptation, damping }) => Preconditioned { prior, damping: *damping }
                .update([weights, velocity, square], [&gradient, noise, step_size, jitter, &kept, adaptation]),
        }

        if let Some(inertia) = self.settings.friction.inertia.filter(|_| self.settings.temperature > 0.0) {
            // A schedule that ends at a rate of 0 has no temperature there.
            let excess = (self.kinetic_temperature() / self.settings.temperature - 1.0).nan_to_num(0.0, None, None);
            let _ = self.friction.g_add_(&(excess.clamp_max(MOST_EXCESS) / inertia)).clamp_(0.0, 1.0);
        }
    }

    fn deflect(&mut self, proposed: &Tensor, allowed: &Tensor) {
        self.velocity.copy_(&self.velocity.where_self(&proposed.eq_tensor(allowed), &-&self.velocity));
    }

    fn diagnostics(&self) -> Vec<(&'static str, Tensor)> {
        let friction = self.settings.friction.inertia.map(|_| ("friction", self.friction.view([-1])));
        [("kinetic_temperature", self.kinetic_temperature().view([-1]))].into_iter().chain(friction).collect()
    }
}
