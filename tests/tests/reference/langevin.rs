//! SGHMC, SGLD and SGNHT on a unit Gaussian, where the stationary variance is known exactly.

use ganzoo_core::random::stream;
use ganzoo_core::sampler::ScheduledSampler;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::torch::RandomSource;
use ganzoo_core::units::numbers;

use crate::relative_error;
use crate::sampler;

const DATA_COUNT: f64 = 50.0;
const SHAPE: [i64; 2] = [2, 4000];
const STEPS: u64 = 400;

/// Two chains on `exp(−θ²/2T)`, of which the prior and the loss each give half.
struct Chains {
    sampler: ScheduledSampler,
    weights: Tensor,
    random: RandomSource,
    step: u64,
}

impl Chains {
    /// With η = h/N.
    fn new(eta: f64, options: &str) -> Self {
        let (lr, prior) = (eta * DATA_COUNT, 2f64.sqrt());
        let block = format!("{{lr: {lr}, prior_std: {prior}, schedule: constant, {options}}}");
        Self {
            sampler: sampler(&block, SHAPE, DATA_COUNT as i64),
            weights: Tensor::zeros(SHAPE, (Kind::Float, Device::Cpu)),
            random: stream(0, options, Device::Cpu),
            step: 0,
        }
    }

    fn push(&mut self, gradient: Tensor) {
        self.sampler.prepare(self.step, self.step);
        self.sampler.inner.step(&mut self.weights, gradient, &self.random);
        self.step += 1;
    }

    /// Each chain's variance and kinetic temperature once it has settled, with this much noise on N∇L.
    fn settle(&mut self, noise: f64) -> [Vec<f64>; 2] {
        let mut records = [Vec::new(), Vec::new()];
        for step in 0..2 * STEPS {
            let force = &self.weights / 2.0;
            self.push(if noise > 0.0 { force + self.random.normal(&SHAPE) * noise } else { force } / DATA_COUNT);
            if step >= STEPS && step % 4 == 0 {
                records[0].push(self.weights.square().mean_dim(1, false, None));
                records[1].push(self.diagnostic("kinetic_temperature"));
            }
        }
        records.map(|record| numbers(&Tensor::stack(&record, 0).mean_dim(0, false, None)))
    }

    fn diagnostic(&self, name: &str) -> Tensor {
        self.sampler.inner.diagnostics().into_iter().find(|(own, _)| *own == name).expect(name).1
    }
}

fn exact_variance(friction: f64, eta: f64) -> f64 {
    (2.0 - friction) / (2.0 - friction - eta / 2.0)
}

#[track_caller]
fn assert_within_2_percent(found: &[f64], expected: [f64; 2]) {
    assert!(found.iter().zip(expected).all(|(x, y)| (x / y - 1.0).abs() < 0.02), "{found:?} is not {expected:?}");
}

#[test]
fn sghmc_has_the_exact_stationary_variance() {
    for (friction, eta, temperature) in [(0.1, 0.1, 1.0), (0.5, 0.5, 1.0), (0.9, 1.0, 1.0), (0.5, 0.3, 0.01)] {
        let options = format!("type: sghmc, friction: {friction}, temperature: {temperature}, precondition: false");
        let [variance, _] = Chains::new(eta, &options).settle(0.0);
        assert_within_2_percent(&variance, [temperature * exact_variance(friction, eta); 2]);
    }
}

#[test]
fn sgld_is_sghmc_with_a_friction_of_one() {
    let [variance, _] = Chains::new(0.4, "type: sgld, temperature: 1, precondition: false").settle(0.0);
    assert_within_2_percent(&variance, [exact_variance(1.0, 0.4); 2]);
}

#[test]
fn a_frozen_preconditioner_gives_each_weight_its_own_exact_step() {
    let options = "type: sghmc, friction: 0.5, temperature: 1, precondition: true, damping: 1e-9, burn_in: 100";
    let mut chains = Chains::new(0.4, options);
    // The only gradient that it learns from makes √V 0.5 in one chain and 4 in the other.
    for _ in 0..100 {
        chains.push(Tensor::from_slice(&[0.5f32, 4.0]).view([2, 1]).repeat([1, SHAPE[1]]));
        let _ = chains.weights.zero_();
    }
    let [variance, temperature] = chains.settle(0.0);
    let exact = [exact_variance(0.5, 0.4 / 0.5), exact_variance(0.5, 0.4 / 4.0)];
    assert_within_2_percent(&variance, exact);
    assert_within_2_percent(&temperature, exact);
}

#[test]
fn the_preconditioner_adapts_without_a_burn_in_and_while_a_cycle_explores() {
    let cycles = "burn_in: 100, schedule: {type: cyclical, period: 10000, floor: 1}";
    let [none, usual] = ["burn_in: 0, schedule: constant", "burn_in: 100, schedule: constant"];
    for (options, adapts) in [(none, true), (cycles, true), (usual, false)] {
        let block = format!("{{type: sgld, lr: 1, temperature: 0, damping: 1e-9, {options}}}");
        let mut sampler = sampler(&block, [1, 1], 10);
        let moves = (0..2000).map(|step| {
            let mut weights = Tensor::zeros([1, 1], (Kind::Float, Device::Cpu));
            let gradient = weights.full_like(if step < 100 { 0.01 } else { 1.0 });
            sampler.prepare(step, step);
            sampler.inner.step(&mut weights, gradient, &stream(0, "", Device::Cpu));
            -numbers(&weights)[0]
        });
        let last = moves.collect::<Vec<_>>()[1999];
        assert!((last / if adapts { 1.0 } else { 100.0 } - 1.0).abs() < 1e-2, "{last} with {options}");
    }
}

#[test]
fn the_kinetic_temperature_reads_the_temperature() {
    for (friction, temperature) in [(0.1, 1.0), (0.5, 0.01), (1.0, 3.0)] {
        let options = format!("type: sghmc, friction: {friction}, temperature: {temperature}, precondition: false");
        assert_within_2_percent(&Chains::new(0.01, &options).settle(0.0)[1], [temperature; 2]);
    }
}

#[test]
fn the_thermostat_absorbs_gradient_noise_that_heats_sghmc() {
    let options = |name: &str| format!("type: {name}, friction: 0.5, temperature: 1, precondition: false");
    let [heated, _] = Chains::new(0.1, &options("sghmc")).settle(2.0);
    // The noise adds η²·2² to the 2αη that is injected.
    assert_within_2_percent(&heated, [1.4 * exact_variance(0.5, 0.1); 2]);

    for noise in [0.0, 2.0] {
        let mut chains = Chains::new(0.1, &format!("{}, inertia: 50", options("sgnht")));
        chains.settle(noise).iter().for_each(|found| assert_within_2_percent(found, [1.0; 2]));
        let friction = chains.diagnostic("friction").mean(None).double_value(&[]);
        assert!((friction - (0.5 + noise * noise * 0.05)).abs() < 0.06, "ζ is {friction} at a noise of {noise}");
    }
}

#[test]
fn at_temperature_zero_sghmc_is_momentum_descent_with_the_prior() {
    let mut chains = Chains::new(0.002, "type: sghmc, friction: 0.3, temperature: 0, precondition: false");
    chains.weights = chains.random.normal(&SHAPE);
    let mut weights = chains.weights.to_kind(Kind::Double);
    let mut velocity = weights.zeros_like();
    for _ in 0..50 {
        let gradient = chains.random.normal(&SHAPE);
        velocity = velocity * 0.7 - (&gradient + &weights / (DATA_COUNT * 2.0)) * 0.1;
        weights += &velocity;
        chains.push(gradient);
    }
    assert!(relative_error(&chains.weights, &weights) < 1e-6);
}

#[test]
fn a_cycle_adds_noise_only_in_its_late_part() {
    let block =
        "{type: sgld, temperature: 1, precondition: false, schedule: {type: cyclical, period: 10, explore: 0.7}}";
    let (mut sampler, random) = (sampler(block, [1, 4], 10), stream(0, "cycle", Device::Cpu));
    let noisy = (0..20).filter(|&step| {
        let mut weights = Tensor::zeros([1, 4], (Kind::Float, Device::Cpu));
        let gradient = weights.zeros_like();
        sampler.prepare(step, step);
        sampler.inner.step(&mut weights, gradient, &random);
        numbers(&weights) != [0.0; 4]
    });
    assert_eq!(noisy.collect::<Vec<_>>(), [7, 8, 9, 17, 18, 19]);
}
