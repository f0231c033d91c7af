//! Games whose dynamics are known exactly, played by the engine's own trainer.
//!
//! The generator gives its one weight θ, the critic scores ψx, and the data lies at 0.

use std::sync::Arc;

use ganzoo_core::data::Dataset;
use ganzoo_core::model::{Generator, GeneratorSpec};
use ganzoo_core::nn::{Init, Layout, Param, Pass};
use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::tch::{Device, Kind};
use ganzoo_core::typetag;
use ganzoo_core::units::Units;
use ganzoo_engine::train::{Gan, Trainer};

use crate::draft;

const RATE: f64 = 0.1;
const BASE: &str = "
data: ring
critic: {type: mlp, hidden: []}
objective: {type: formula, critic: f - r, generator: -f}
sampler: {type: sgd, lr: 0.1, momentum: 0, schedule: constant}
critic_sampler: {lr: 0.1}
train: {batch: 2, critic_steps: 1}
eval: {metrics: []}
";

options! {
    /// All of its samples are one number.
    struct PointSpec {}
}

#[typetag::serde(name = "point")]
impl tagged::Generator for PointSpec {}

struct Point(Param);

impl GeneratorSpec for PointSpec {
    fn latent(&self) -> i64 {
        1
    }

    fn build(&self, layout: &mut Layout, _: i64, _: Shape) -> Result<Box<dyn Generator>> {
        Ok(Box::new(Point(layout.param("theta", &[1], Init::Constant(0.0)))))
    }
}

impl Generator for Point {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        pass.param(self.0).expand_as(input)
    }
}

/// θ and ψ at the start, where they are `size` and 0, and after each step.
fn path(settings: &[&str], size: f64, steps: usize) -> Vec<[f64; 2]> {
    let (mut draft, data) = (draft(BASE), Dataset::new(Tensor::zeros([2, 1], (Kind::Float, Device::Cpu))));
    settings.iter().for_each(|setting| draft.set(setting).unwrap());
    let (mut spec, mut info) = (draft.resolve(&data).unwrap(), data.info().unwrap());
    spec.generator = Plugin::new(Arc::new(PointSpec {}));
    info.units = Units::Columns { centre: vec![0.0], spread: vec![1.0] };
    let mut run = Trainer::new(Gan::new(spec, info, Device::Cpu).unwrap(), &data).unwrap();
    assert!(run.replays());
    // An update rule's copies of the weights start there too.
    for (name, mut tensor) in run.gan.state.tensors() {
        if name.ends_with(".weights") || name.starts_with("update.") {
            let _ = tensor.fill_(if name.contains("generator") { size } else { 0.0 });
        }
    }
    let place =
        |run: &Trainer| [&run.gan.generators, &run.gan.critics].map(|it| it.network.weights.double_value(&[0, 0]));
    let start = place(&run);
    let later = (0..steps).map(|_| {
        run.step();
        place(&run)
    });
    std::iter::once(start).chain(later).collect()
}

/// What the distance from the equilibrium is multiplied by in each `period`, from step `from` on.
#[track_caller]
fn assert_factor(path: &[[f64; 2]], from: usize, period: usize, expected: f64) {
    let distances: Vec<f64> = path[from..].iter().step_by(period).map(|[theta, psi]| theta.hypot(*psi)).collect();
    assert!(distances.len() > 3);
    for pair in distances.windows(2) {
        assert!((pair[1] / pair[0] - expected).abs() < 2e-6, "the factor is {}, not {expected}", pair[1] / pair[0]);
    }
}

#[test]
fn alternating_steps_stay_on_an_ellipse() {
    for [theta, psi] in path(&[], 1.0, 100) {
        assert!((theta * theta + psi * psi - RATE * theta * psi - 1.0).abs() < 1e-5);
    }
}

#[test]
fn each_update_rule_has_its_factor_on_the_bilinear_game() {
    assert_factor(&path(&["update=simultaneous"], 1.0, 30), 0, 1, 1.004988);
    assert_factor(&path(&["update=extragradient"], 1.0, 30), 0, 1, 0.995038);
    assert_factor(&path(&["update={type: lookahead, simultaneous: true}"], 1.0, 30), 0, 5, 0.981327);
}

#[test]
fn optimistic_adam_has_its_factor_where_it_is_plain_descent() {
    // So large an epsilon leaves nothing of the second moment.
    let sampler = "sampler={type: optimistic-adam, lr: 1e7, eps: 1e8, betas: [0, 0], schedule: constant}";
    assert_factor(&path(&["update=simultaneous", sampler, "critic_sampler.lr=1e7"], 1.0, 40), 10, 1, 0.994936);
}

#[test]
fn r1_damps_the_dirac_gan_as_its_eigenvalues_say() {
    // Near the equilibrium a step is I + ηJ, so with J's trace −γ and determinant ¼, θ follows one recurrence.
    let logistic = "objective={critic: softplus(f - r), generator: softplus(r - f)}";
    for (penalties, gamma) in
        [("[]", 0.0), ("[{type: r1, gamma: 1}]", 1.0), ("[{type: r1, gamma: 0.3}, {type: r2, gamma: 0.3}]", 0.6)]
    {
        let path = path(&["update=simultaneous", logistic, &format!("regularizers={penalties}")], 1e-2, 200);
        let (trace, determinant) = (2.0 - RATE * gamma, 1.0 - RATE * gamma + RATE * RATE / 4.0);
        for three in path.windows(3) {
            assert!((three[2][0] - trace * three[1][0] + determinant * three[0][0]).abs() < 1e-8, "γ = {gamma}");
        }
        let [theta, psi] = path[200];
        assert_eq!(theta.hypot(psi) < 1e-3, gamma > 0.0, "γ = {gamma}");
    }
}

#[test]
fn a_rule_that_would_spoil_sampling_is_refused_with_its_reason() {
    let check = |rule: &str| draft(&format!("{{data: ring, sampler: sghmc, update: {rule}}}")).check();
    assert!(check("simultaneous").is_ok());
    for rule in ["extragradient", "lookahead"] {
        let message = check(rule).unwrap_err().to_string();
        assert!(message.contains("cannot be used with `sghmc`, since") && message.contains("temperature"), "{message}");
    }
}
