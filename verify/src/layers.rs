//! The checks of what samples pass through: a generator, a critic or an augmentation.

use ganzoo_core::nn::Mode;
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::serde_json::json;
use ganzoo_core::tch::{self, Device, Kind};
use ganzoo_core::torch::RandomSource;
use ganzoo_engine::train::{Terms, Trainer};

use crate::parts::Logistic;
use crate::rig::{IMAGES, Rig, VECTORS};
use crate::subject::Subject;
use crate::updates::{Updater, is_finite, length};
use crate::{Check, Report};

const BATCH: i64 = 6;

/// The checks of the network of `turn`, on the first kind of sample that it takes.
pub fn check_network(turn: Turn, subject: &Subject, report: &mut Report) -> Result<()> {
    let narrow = json!({"width": 8, "pack": 1});
    let [vectors, images] = [VECTORS, IMAGES].map(|shape| -> Result<Rig> {
        let mut rig = Rig::on(shape);
        match turn {
            Turn::Critic => rig.spec.critic = subject.spec(&narrow)?,
            Turn::Generator => rig.spec.generator = subject.spec(&narrow)?,
        }
        let mixes = rig.try_trainer()?.gan.critic_model.layout.mixes_samples();
        rig.spec.objective = Logistic { penalised: !mixes }.into();
        Ok(rig)
    });
    let rig = vectors.or(images)?;
    let Some(repeats) = rig.check_updates(report) else { return Ok(()) };
    report.run(Check::Weights, || uses_every_weight(&mut rig.trainer(), turn));
    if repeats {
        report.run(Check::Chains, || rig.chains_stay_apart(turn));
        report.run(Check::Independent, || {
            let gan = rig.trainer().gan;
            if gan.player(turn).network.layout.mixes_samples() {
                return Ok(());
            }
            let size = if turn == Turn::Critic { rig.shape.dims() } else { vec![gan.model.latent] };
            keeps_samples_apart(&size, |input, random| {
                let mode = Mode::train(random, Kind::Float);
                match turn {
                    Turn::Critic => {
                        let output = ganzoo_core::game::Scorer::score(
                            &gan.critic_pass(mode),
                            &[&Samples::batch(input, None)],
                            false,
                        );
                        output[0].features.tensor().flatten(0, 3)
                    }
                    Turn::Generator => {
                        gan.model.generate(&gan.generators.network, mode, &input.unsqueeze(0), None).get(0)
                    }
                }
            })
        });
    }
    Ok(())
}

pub fn check_augmentation(subject: &Subject, report: &mut Report) -> Result<()> {
    let augmentation: Plugin<dyn tagged::Augmentation> = subject.spec(&json!({"initial": 0.5}))?;
    let mut rig = Rig::on_what_suits(|shape| augmentation.check(shape))?;
    rig.spec.augment.push(augmentation);
    rig.spec.objective = Logistic { penalised: true }.into();
    if rig.check_updates(report) == Some(true) {
        let (gan, size) = (rig.trainer().gan, rig.shape.dims());
        let apply = |samples: &Tensor, random: &RandomSource| gan.losses.augmentations[0].apply(samples, random);
        report.run(Check::Independent, || keeps_samples_apart(&size, apply));
        report.run(Check::Differentiable, || passes_gradients_on(&size, apply));
    }
    Ok(())
}

fn uses_every_weight(trainer: &mut Trainer, turn: Turn) -> Result<()> {
    // A layer that starts at zero hides those before it.
    trainer.advance(0..3);
    let (gradient, _) = trainer.gan.gradient(turn, Terms::Main, trainer.inputs(turn), trainer.streams());
    ensure!(is_finite(&gradient), "its gradient is not finite");
    for slot in &trainer.gan.player(turn).network.layout.params {
        ensure!(length(&slot.view(&gradient)) > 0.0, "`{}` has no gradient", slot.name);
    }
    Ok(())
}

fn normal(purpose: &str, size: &[i64]) -> Tensor {
    stream(0, purpose, Device::Cpu).normal(&[&[BATCH], size].concat()) * 0.5
}

/// The output of `layer`, with the same random numbers every time.
fn output(layer: impl Fn(&Tensor, &RandomSource) -> Tensor, input: &Tensor) -> Tensor {
    layer(input, &stream(0, "layer", Device::Cpu))
}

fn keeps_samples_apart(size: &[i64], layer: impl Fn(&Tensor, &RandomSource) -> Tensor) -> Result<()> {
    let _guard = tch::no_grad_guard();
    let (input, others) = (normal("input", size), normal("others", size));
    others.get(0).copy_(&input.get(0));
    let [before, after] = [input, others].map(|input| output(&layer, &input).get(0));
    ensure!(before.allclose(&after, 1e-4, 1e-5, false), "the output for a sample changes with the rest of its batch");
    Ok(())
}

fn passes_gradients_on(size: &[i64], layer: impl Fn(&Tensor, &RandomSource) -> Tensor) -> Result<()> {
    const NUDGE: f64 = 1e-2;
    let (input, weights) = (normal("input", size).set_requires_grad(true), normal("weights", size));
    let changed = output(&layer, &input);
    ensure!(changed.size() == input.size(), "it turns samples of {:?} into {:?}", input.size(), changed.size());
    ensure!(changed.requires_grad(), "its output has no gradient with respect to its input");
    let gradient = Tensor::run_backward(&[(changed * &weights).sum(None)], &[&input], false, false).remove(0);

    let direction = normal("direction", size) + &gradient;
    let value =
        |step: f64| (output(&layer, &(&input + &direction * step)) * &weights).sum(Kind::Double).double_value(&[]);
    let measured = (value(NUDGE) - value(-NUDGE)) / (2.0 * NUDGE);
    let claimed = (gradient * &direction).sum(Kind::Double).double_value(&[]);
    ensure!(
        (measured - claimed).abs() <= 0.02 * measured.abs(),
        "it has a slope of {measured:.3e}, and a gradient of {claimed:.3e}"
    );
    Ok(())
}
