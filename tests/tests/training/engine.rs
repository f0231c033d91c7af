//! What the engine adds to its plugins: averages, lazy terms, packs, and the critic's fit.

use std::sync::Arc;

use ganzoo_core::data::{Dataset, Split};
use ganzoo_core::game::Scorer;
use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Layout, Mode, NormKind, Pass};
use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::tch::{Device, Kind};
use ganzoo_core::typetag;
use ganzoo_engine::train::{Gan, Trainer};

use crate::fixtures::*;

const DESCENT: [&str; 2] = [
    "sampler={type: sgd, lr: 0.1, momentum: 0, schedule: constant}",
    "critic_sampler={type: sgd, lr: 0.1, momentum: 0, schedule: constant}",
];

#[test]
fn the_average_has_a_short_memory_at_first() {
    let mut run = trainer(&vectors(), &["train.average=0.5"]);
    let mut expected = run.gan.generators.network.weights.to_kind(Kind::Double);
    for step in 1..=12 {
        run.step();
        let decay = f64::min(0.5, (1 + step) as f64 / (10 + step) as f64);
        expected = expected * decay + &run.gan.generators.network.weights * (1.0 - decay);
        assert!(largest_gap(&run.gan.generators.members().network.weights, &expected) < 1e-6);
    }
}

#[test]
fn a_clipped_weight_bounces_off_its_bound() {
    let velocity_and_weights = |clip: f64| {
        let mut run = trainer(&vectors(), &[&format!("objective={{type: wgan-clip, clip: {clip}}}"), "sampler=sghmc"]);
        run.step();
        ["critic.sampler.velocity", "critic.weights"].map(|name| run.gan.state.tensors()[name].copy())
    };
    let ([free, proposed], [bounced, clipped]) = (velocity_and_weights(100.0), velocity_and_weights(0.2));
    let outside = proposed.abs().gt(0.2);
    assert!(outside.any().int64_value(&[]) == 1 && outside.all().int64_value(&[]) == 0);
    assert!(clipped.equal(&proposed.clamp(-0.2, 0.2)) && bounced.equal(&(-&free).where_self(&outside, &free)));
}

#[test]
fn a_lazy_term_joins_one_update_in_so_many_with_that_many_times_its_weight() {
    let run = |regularizers: &str| trainer(&vectors(), &["objective=standard", DESCENT[0], DESCENT[1], regularizers]);
    let mut lazy = run("regularizers=[{type: r1, gamma: 1, every: 3}]");
    assert!(lazy.replays());
    for step in 0..7 {
        let mut plain = run(if step % 3 == 0 { "regularizers=[{type: r1, gamma: 3}]" } else { "regularizers=[]" });
        plain.gan.continue_from(&lazy.gan.checkpoint(0.0)).unwrap();
        let [logs, _] = [&mut lazy, &mut plain].map(|run| learn(run, 1));
        assert!(
            largest_gap(&lazy.gan.critics.network.weights, &plain.gan.critics.network.weights) < 1e-6,
            "step {step}"
        );
        assert_eq!(logs.contains_key("critic/r1"), step % 3 == 0);
    }
}

#[test]
fn a_pack_is_neighbouring_samples_side_by_side() {
    let (pack, data) = (["critic.pack=4", "objective=wgan-gp"], images([20, 8, 8, 3], 2));
    let mut run = trainer(&data, &[&TINY_DCGAN[..], &pack, &["augment=[diffaugment]"]].concat());
    let samples = normal(&[8, 8, 8, 3], 0);
    let packs = run.gan.critic_model.packed(Samples::batch(&samples, None));
    assert!(packs.tensor().flatten(0, 3).get(1).equal(&Tensor::cat(&samples.unbind(0)[4..], 2)));
    learn(&mut run, 2);
    learn(&mut trainer(&vectors(), &[pack[0], pack[1], "chains={generator: 2, critic: 2}"]), 2);

    for (setting, reason) in [("train.batch=6", "must divide"), ("labels={}", "no one class")] {
        let problems = draft(&tiny_spec("data: ring"), &[pack[0], setting]).resolve(&data).unwrap_err();
        assert!(problems.to_string().contains(reason), "{problems}");
    }
}

#[test]
fn the_fit_of_a_linear_critic_is_known() {
    // The score is the first number, which is 1 in training samples, -1 in held-out ones, and 0 in fakes.
    let column = |first: f64| Tensor::from_slice(&[first, first]).view([2, 1]);
    let mut data = Dataset::new(column(1.0));
    data.held_out = Some(Split { samples: column(-1.0), labels: None });
    let spec = draft(&tiny_spec("data: ring"), &["objective={type: fisher, rho: 0.01}", "critic.hidden=[]"])
        .resolve(&data)
        .unwrap();
    let mut info = data.info().unwrap();
    info.units = ganzoo_core::units::Units::Columns { centre: vec![0.0], spread: vec![1.0] };
    let mut run = Trainer::new(Gan::new(spec, info, Device::Cpu).unwrap(), &data).unwrap();
    run.gan.critics.network.weights.copy_(&Tensor::from_slice(&[1.0, 0.0]));
    let _ = run.gan.generators.network.weights.zero_();

    let fit = run.fit();
    // Ω is ½, so the loss is ∓1 + (ρ/2)/4, and the distance is ±1/√½.
    let expected = [("auc/train", 1.0), ("auc/held_out", 0.0), ("overfitting", 1.0), ("loss/train", -0.99875)];
    for (name, value) in expected.into_iter().chain([("loss/held_out", 1.00125), ("distance/train", 2_f64.sqrt())]) {
        assert!((fit[name] - value).abs() < 1e-6, "{name} is {}", fit[name]);
    }
}

options! {
    /// Its features are the samples less the mean of their batch.
    struct Centring {}
}

#[typetag::serde(name = "centring")]
impl tagged::Critic for Centring {}

impl CriticSpec for Centring {
    fn norm(&self) -> NormKind {
        NormKind::None
    }

    fn build(&self, layout: &mut Layout, _: Shape) -> Result<Box<dyn Critic>> {
        layout.couples_batch = true;
        Ok(Box::new(self.clone()))
    }
}

impl Critic for Centring {
    fn features(&self, _: &Pass, samples: &Tensor) -> Tensor {
        samples - samples.mean_dim(0, true, None)
    }

    fn width(&self) -> i64 {
        3
    }
}

#[test]
fn a_critic_that_couples_its_batch_sees_each_batch_alone() {
    let mut spec = trainer(&vectors(), &[]).gan.spec;
    spec.critic = Plugin::new(Arc::new(Centring {}));
    let gan = Gan::new(spec.clone(), vectors().info().unwrap(), Device::Cpu).unwrap();
    let (real, fakes) = (normal(&[8, 3], 0) + 5.0, normal(&[2, 8, 3], 1));
    let outputs =
        gan.critic_pass(Mode::EVALUATE).score(&[&Samples::batch(&real, None), &Samples::batches(&fakes, None)], true);
    for (output, samples) in outputs.iter().zip([real, fakes]) {
        assert!(
            largest_gap(&output.features.tensor().view_as(&samples), &(&samples - samples.mean_dim(-2, true, None)))
                < 1e-6
        );
    }
    spec.train.batch = 1;
    assert!(Gan::new(spec, vectors().info().unwrap(), Device::Cpu).is_err());
}

#[test]
fn a_critics_sampler_of_another_kind_gets_the_objectives_defaults() {
    let rate = |settings: &[&str]| trainer(&vectors(), settings).gan.spec.to_value()["critic_sampler"]["lr"].clone();
    let both = rate(&["objective=wgan-clip", "sampler=sgd"]);
    assert_eq!(rate(&["objective=wgan-clip", "sampler=adam", "critic_sampler=sgd"]), both);
    assert_ne!(rate(&["objective=fisher", "sampler=adam", "critic_sampler=sgd"]), both);
}

#[test]
fn unlabelled_terms_work_without_a_labelled_batch_and_need_labels() {
    let data = with_classes(vectors(), 2);
    let terms = "regularizers=[iic, {type: fixmatch, start: 0, confidence: 0}]";
    let logs = learn(&mut trainer(&data, &["labels.critic_weight=0", terms]), 2);
    assert!(logs["critic/consistency"] > 0.0 && logs["critic/agreement"] < 0.0, "{logs:?}");
    assert!(
        draft(&tiny_spec("data: ring"), &[terms])
            .resolve(&data)
            .unwrap_err()
            .to_string()
            .contains("needs a `labels` block")
    );
}
