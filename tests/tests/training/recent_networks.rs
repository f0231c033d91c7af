//! R3GAN, StyleGAN2 and the projected critic, beyond their agreement with PyTorch.

use ganzoo_core::data::Shape;
use ganzoo_core::game::Turn;
use ganzoo_core::tch::Kind;
use ganzoo_engine::spec::Draft;
use ganzoo_engine::train::{CriticModel, Ensemble, GeneratorModel};
use ganzoo_tests::{Outcome, Sandbox, root};

use crate::fixtures::{draft, images, largest_gap, learn, names, trainer};

fn networks(model: &str) -> [String; 2] {
    let generator = if model == "projected" { "dcgan" } else { model };
    let size = if model == "projected" { ", size: 8, stages: 1" } else { "" };
    [format!("generator={{type: {generator}, width: 4}}"), format!("critic={{type: {model}, width: 4{size}}}")]
}

#[test]
fn the_published_generator_has_its_published_size() {
    let spec =
        Draft::read(&root().join("specs/r3gan/cifar10.yaml")).unwrap().resolve(&images([20, 32, 32, 3], 10)).unwrap();
    let shape = Shape::Image { channels: 3, height: 32, width: 32 };
    let generator = GeneratorModel::new(&spec, shape, 10).unwrap().layout.weight_count();
    let critic = CriticModel::new(&spec, shape, 10).unwrap().layout.weight_count();
    // Eight blocks, then the basis, the embedding, the scales and the colours.
    assert_eq!(generator, 8 * (2 * 768 * 1536 + 1536 * 16 * 9 + 2 * 1536) + 768 * 16 + 10 * 64 + 128 * 768 + 768 * 3);
    assert_eq!([generator / 100_000, critic / 100_000], [207, 206]);
}

#[test]
fn they_train_and_sample_from_8_to_1024_pixels() {
    for model in ["r3gan", "stylegan2", "projected"] {
        for shape in [[2, 8, 8, 3], [2, 37, 50, 1], [2, 1024, 1024, 3]] {
            let [generator, critic] = networks(model);
            let mut run =
                trainer(&images(shape, 2), &[&generator, &critic, "regularizers=[]", "train={batch: 2, average: 0}"]);
            learn(&mut run, 1);
            let samples = Ensemble::of(&run.gan).sample(2, 0).samples;
            assert_eq!((samples.size(), samples.kind()), (shape.to_vec(), Kind::Uint8));
        }
    }
}

#[test]
fn they_train_with_every_objective_and_sampler() {
    use ganzoo_core::registry::Kind::{Objective, Sampler};
    let data = images([8, 8, 8, 3], 2);
    let extras = ["labels={conditional: true}", "critic.pack=2", "speed.precision=bf16", "chains.critic=2"];
    for model in ["r3gan", "stylegan2", "projected"] {
        let others = names(Sampler).into_iter().cycle().zip(extras.into_iter().cycle());
        for (objective, (sampler, extra)) in names(Objective).into_iter().zip(others) {
            let ([generator, critic], chosen) =
                (networks(model), [format!("objective={objective}"), format!("sampler={sampler}")]);
            let mut run = trainer(&data, &[&generator, &critic, &chosen[0], &chosen[1], extra, "train.batch=4"]);
            let before = run.gan.generators.network.weights.copy();
            learn(&mut run, 2);
            assert!(largest_gap(&before, &run.gan.generators.network.weights) > 0.0, "{model} {chosen:?}");
        }
    }
}

#[test]
fn a_network_brings_its_loss_only_if_the_spec_names_none() {
    let resolve = |settings: &[&str]| {
        let mut spec = Draft::parse("data: ring", "test", "".as_ref()).unwrap();
        settings.iter().for_each(|setting| spec.set(setting).unwrap());
        let spec = spec.resolve(&images([8, 32, 32, 3], 2)).unwrap();
        (spec.generator.name(), spec.critic.name(), spec.objective.name(), spec.regularizers.len())
    };
    assert_eq!(resolve(&["generator=r3gan"]), ("r3gan", "r3gan", "relativistic", 2));
    assert_eq!(resolve(&["critic=stylegan2"]), ("stylegan2", "stylegan2", "standard", 1));
    assert_eq!(resolve(&["critic=r3gan", "objective=relativistic"]), ("r3gan", "r3gan", "relativistic", 0));
    assert_eq!(resolve(&["train.steps=7"]), ("dcgan", "projected", "hinge", 0));
    for setting in ["critic.norm=layer", "generator.extra_layers=1", "sampler=sghmc", "regularizers=[]", "labels={}"] {
        assert_eq!(resolve(&[setting]), ("dcgan", "dcgan", "fisher", 0), "{setting}");
    }
}

#[test]
fn frozen_weights_are_in_no_checkpoint_and_only_training_needs_them() {
    let sandbox = Sandbox::with_spec("data: {type: npy, path: x.npy}\ntrain: {steps: 1}\neval: {metrics: []}");
    ganzoo_data::write_npy(&sandbox.path("x.npy"), &images([8, 16, 16, 3], 2).train.samples).unwrap();
    let offline = |arguments: &str| {
        Outcome::of(sandbox.command(arguments).env("HF_HUB_CACHE", sandbox.path("hub")).env("HF_HUB_OFFLINE", "1"))
    };
    offline("train spec.yaml --out run").fails(2, &["timm/resnet18", "`critic: dcgan`"]);
    assert!(!sandbox.path("run").exists());
    offline("train spec.yaml --out plain --set critic=dcgan").ok();

    sandbox.run("train spec.yaml --out run --set critic=projected --set critic.width=4").ok();
    let state = sandbox.state("run");
    assert!(
        state.iter().filter(|(name, _)| name.starts_with("critic.")).map(|(_, it)| it.numel()).sum::<usize>() < 100_000
    );
    offline("sample run --out grid.png").ok();
    offline("export run --out generator.pt").ok();
}

#[test]
fn frozen_features_are_standardised_by_the_real_samples_alone() {
    let critic = "critic={type: projected, width: 4, size: 8, stages: 2, zoom: 0}";
    let mut run = trainer(
        &images([8, 16, 16, 3], 2),
        &[
            "generator={type: dcgan, width: 4}",
            critic,
            "regularizers=[{type: mean-matching, weight: 0}]",
            "augment=[]",
            "train.batch=8",
        ],
    );
    learn(&mut run, 120);
    let [real, fake] = run.gan.play(Turn::Critic, run.inputs(Turn::Critic), run.streams(), false, |game| {
        [game.real_output(), game.fake_output()].map(|output| output.frozen.clone().unwrap())
    });
    let [real_gap, fake_gap] = [&real, &fake].map(|features| features.mean().squared_norm().to_number());
    assert!(real_gap < 0.2 && fake_gap > 3.0 * real_gap, "{real_gap} and {fake_gap}");
    // Channels that noise never excites add nothing.
    assert!((0.3..1.2).contains(&real.squared_norm().to_number()));
}

#[test]
fn variants_share_their_networks_whichever_of_them_has_a_method() {
    let sandbox = Sandbox::default();
    ganzoo_data::write_npy(&sandbox.path("x.npy"), &images([8, 16, 16, 3], 2).train.samples).unwrap();
    for (variant, projected) in [("{objective: hinge}", 0), ("{critic.width: 8}", 0), ("{train.batch: 8}", 2)] {
        let variants = format!("compare: {{variants: {{plain: {{}}, other: {variant}}}}}");
        sandbox.write("spec.yaml", format!("data: {{type: npy, path: x.npy}}\neval: {{metrics: [swd]}}\n{variants}"));
        assert_eq!(sandbox.run("check spec.yaml").ok().matches("type: projected").count(), projected, "{variant}");
    }
}

#[test]
fn ramps_and_half_lives_follow_their_courses() {
    let settings = [
        "train={steps: 100, batch: 8, half_life: {samples: 0, share: 1000, ramp: {to: 160, end: 50%}}}",
        "regularizers=[{type: r1, gamma: 4, ramp: {to: 0, end: 2}}]",
        "augment=[{type: ada, initial: 0, ramp: {to: 0.6, end: 2}}]",
    ];
    let mut run = trainer(&images([8, 8, 8, 3], 2), &settings);
    let logs = [(); 3].map(|()| learn(&mut run, 1));
    for (logs, probability) in logs.iter().zip([0.0, 0.3, 0.6]) {
        assert!((logs["critic/ada_p"] - probability).abs() < 1e-6);
    }
    assert!(logs[1]["critic/r1"] > 0.0 && logs[2]["critic/r1"] == 0.0);
    for (step, steps_to_half) in [(25, 10), (50, 20), (99, 20)] {
        assert!((run.gan.spec.train.decay_at(step).powi(steps_to_half) - 0.5).abs() < 1e-9);
    }
    let young = draft("data: ring", &["train.half_life={samples: 1e6, share: 0.05}"]).load().unwrap().0;
    assert!((young.train.decay_at(200).powi(10) - 0.5).abs() < 1e-9);
}
