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
