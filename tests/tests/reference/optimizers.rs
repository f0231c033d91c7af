//! Adam, RMSprop and SGD against `torch.optim`.

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use serde_json::json;

use crate::pytorch::{Case, agrees};
use crate::sampler;

const STEPS: i64 = 30;
const SHAPE: [i64; 2] = [2, 40];

pub fn cases() -> impl Iterator<Item = Case> {
    let optimizers = [
        ("Adam", json!({"lr": 2e-4, "betas": [0.5, 0.999], "eps": 1e-8})),
        ("Adam", json!({"lr": 0.1, "betas": [0.0, 0.9], "eps": 1e-2})),
        ("RMSprop", json!({"lr": 5e-5, "alpha": 0.99, "eps": 1e-8})),
        ("RMSprop", json!({"lr": 0.1, "alpha": 0.5, "eps": 1e-2})),
        ("SGD", json!({"lr": 0.1, "momentum": 0.0})),
        ("SGD", json!({"lr": 0.1, "momentum": 0.9})),
    ];
    optimizers.into_iter().map(|(class, options)| {
        let mut block = options.clone();
        block["type"] = class.to_lowercase().into();
        block["schedule"] = json!({"type": "linear", "start": 0, "end": 20, "floor": 0.25});
        let (mut sampler, random) = (sampler(&block.to_string(), SHAPE, 1), stream(0, class, Device::Cpu));
        // Gradients from 1e-9 to 10 show where eps is added.
        let sizes = Tensor::logspace(-9, 1, SHAPE[1], 10.0, (Kind::Float, Device::Cpu));
        let gradients = random.normal(&[STEPS, SHAPE[0], SHAPE[1]]) * sizes;
        let mut weights = Tensor::zeros(SHAPE, (Kind::Float, Device::Cpu));
        let path = (0..).zip(gradients.unbind(0)).map(|(step, gradient)| {
            sampler.prepare(step, step);
            sampler.inner.step(&mut weights, gradient.copy(), &random);
            weights.copy()
        });
        Case {
            group: "optimizers",
            name: block.to_string(),
            found: [("path".into(), Tensor::stack(&path.collect::<Vec<_>>(), 0))].into(),
            settings: json!({"optimizer": class, "options": options, "schedule": block["schedule"]}),
            inputs: [("gradients".into(), gradients)].into(),
        }
    })
}

#[test]
fn optimizers_take_pytorchs_steps() {
    agrees("optimizers");
}

#[test]
fn adam_follows_a_ramp_of_its_second_decay() {
    let block = "{type: adam, lr: 0.1, betas: [0, 0.5], eps: 1e-12, beta2_ramp: {to: 0.9, end: 2}, schedule: constant}";
    let (mut adam, noise) = (sampler(block, [1, 1], 1), stream(0, "noise", Device::Cpu));
    let (mut weights, mut square, mut expected) = (Tensor::from_slice(&[0_f32]).view([1, 1]), 0.0, 0.0);
    for (step, (gradient, beta2)) in (0..).zip([(1.0, 0.5), (-3.0, 0.7), (2.0, 0.9), (5.0, 0.9_f64)]) {
        adam.prepare(step, step);
        adam.inner.step(&mut weights, Tensor::from_slice(&[gradient as f32]).view([1, 1]), &noise);
        square = beta2 * square + (1.0 - beta2) * gradient * gradient;
        expected -= 0.1 * gradient / (square / (1.0 - beta2.powi(step as i32 + 1))).sqrt();
        assert!((weights.double_value(&[0, 0]) - expected).abs() < 1e-6, "step {step}");
    }
}
