//! Langevin dynamics with momentum, a preconditioner and a thermostat.

use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

/// The decay of the preconditioner's mean square.
const MEMORY: f64 = 0.99;
/// Bounds one move of the thermostat, since a chain that is still drifting can be hotter by many orders.
const MOST_EXCESS: f64 = 10.0;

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
    stride: Tensor,
    /// 1/(Nσ²).
    prior: Tensor,
    /// The deviation of the noise.
    jitter: Tensor,
}

struct Preconditioner {
    square: Tensor,
    /// How far `square` moves at this update.
    adaptation: Tensor,
    damping: f64,
}

impl Preconditioner {
    /// The square root of the factor on each weight's step.
    fn root(&self) -> Tensor {
        self.square.sqrt().g_add_scalar_(self.damping).rsqrt_()
    }
}

impl Dynamics {
    pub fn new(settings: Settings, setup: &mut SamplerSetup) -> Self {
        let Settings { lr, friction, temperature, prior_std, burn_in, .. } = settings;
        let data_count = setup.data_count as f64;
        let variance = 2.0 * friction.injected * lr * temperature / data_count;
        let preconditioner = settings.damping.map(|damping| Preconditioner {
            square: setup.zeros("square"),
            // The first update always adapts, so that a run with no burn-in has a preconditioner at all.
            adaptation: setup.scheduled(move |now| match now.step < burn_in || now.update == 1 {
                true => (1.0 - MEMORY) / (1.0 - MEMORY.powf(now.update as f64)),
                false => 0.0,
            }),
            damping,
        });
        Self {
            settings,
            data_count,
            velocity: setup.zeros("velocity"),
            friction: setup.per_chain("friction", friction.injected),
            preconditioner,
            stride: setup.scheduled(move |now| -lr * now.rate),
            prior: setup.scheduled(move |_| 1.0 / (data_count * prior_std * prior_std)),
            jitter: setup.scheduled(move |now| if now.sampling { (variance * now.rate).sqrt() } else { 0.0 }),
        }
    }

    /// `(1 − ζ/2) mean(v²N/h)` for each chain, which is T in equilibrium.
    fn kinetic_temperature(&self) -> Tensor {
        let velocity =
            self.preconditioner.as_ref().map_or_else(|| self.velocity.shallow_clone(), |it| &self.velocity / it.root());
        velocity.square().mean_dim(1, true, None) * (&self.friction * 0.5 - 1.0) * self.data_count / &self.stride
    }
}

impl PosteriorSampler for Dynamics {
    fn step(&mut self, weights: &mut Tensor, mut gradient: Tensor, noise: &RandomSource) {
        let _ = gradient.addcmul_(weights, &self.prior);
        let root = self.preconditioner.as_mut().map(|preconditioner| {
            let _ = preconditioner.square.lerp_tensor_(&(&gradient * &gradient), &preconditioner.adaptation);
            preconditioner.root()
        });
        // The gradient is scaled by the root twice and the noise once, as if each weight had its own h.
        let scaled = |mut force: Tensor| root.as_ref().map(|root| force.g_mul_(root)).unwrap_or(force);
        let mut kick = scaled(gradient).g_mul_(&self.stride);
        if self.settings.temperature > 0.0 {
            let _ = kick.addcmul_(&noise.normal(&weights.size()), &self.jitter);
        }
        *weights += self.velocity.g_mul_(&(1.0 - &self.friction)).g_add_(&scaled(kick));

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
