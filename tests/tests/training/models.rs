//! Image sizes, precision, streaming, and the weights that stand for a run.

use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_engine::train::Ensemble;

use crate::fixtures::{
    TINY_DCGAN, assert_identical, draft, images, largest_gap, learn, pairs, trainer, vectors, with_classes,
};

#[test]
fn convolutional_models_train_and_sample_at_any_size() {
    for model in ["dcgan", "resnet"] {
        for shape in [[2, 8, 8, 3], [2, 28, 28, 1], [2, 37, 50, 3], [2, 256, 256, 1]] {
            let [generator, critic] = ["generator", "critic"].map(|key| format!("{key}={{type: {model}, width: 2}}"));
            let settings = [&generator, &critic, "objective=fisher", "train={batch: 2, average: 0}"];
            let mut run = trainer(&images(shape, 2), &settings);
            learn(&mut run, 1);
            let samples = Ensemble::of(&run.gan).sample(2, 0).samples;
            assert_eq!((samples.size(), samples.kind()), (shape.to_vec(), Kind::Uint8));
        }
    }
}

#[test]
fn asking_for_replay_changes_no_weight() {
    let data = with_classes(vectors(), 2);
    let extras = [
        ["chains={generator: 2, critic: 2}", "regularizers=[r1, lecam]"],
        ["labels={head: k-plus-one, conditional: true}", "critic.noise=0.1"],
        ["generator.norm=batch", "critic.norm=spectral"],
        ["speed.host_random=true", "critic.norm=layer"],
        ["train.critic_steps=3", "train.average=0"],
    ];
    for ((objective, sampler), [one, another]) in pairs().zip(extras.into_iter().cycle()) {
        let (objective, sampler) = (format!("objective={objective}"), format!("sampler={sampler}"));
        let reads_score = !draft("data: ring", &[&objective]).resolve(&data).unwrap().objective.bypasses_score();
        let one = &if reads_score { one.into() } else { one.replace("k-plus-one", "linear") };
        let [eager, replayed] = ["speed.graphs=false", "speed.graphs=true"].map(|graphs| {
            let mut run = trainer(&data, &[&objective, &sampler, one, another, graphs, "train.steps=6"]);
            assert_eq!(run.replays(), graphs.ends_with("true"), "{objective} {sampler}: {:?}", run.obstacle());
            learn(&mut run, 6);
            run.gan.state.tensors()
        });
        assert_identical(&eager, &replayed, &format!("{objective} {sampler} {one} {another}"));
    }
}

#[test]
fn bf16_trains_with_f32_weights_and_nearly_the_same_loss() {
    let data = images([8, 8, 8, 3], 2);
    let resnet = ["generator={type: resnet, width: 4}", "critic={type: resnet, width: 4, norm: spectral}"];
    for [generator, critic] in [TINY_DCGAN, resnet, ["generator.norm=batch", "critic.norm=layer"]] {
        let [full, half] = ["speed.precision=f32", "speed.precision=bf16"].map(|precision| {
            let mut run = trainer(&data, &[generator, critic, precision, "objective=wgan-gp", "sampler=adam"]);
            let loss = learn(&mut run, 1)["critic/loss"];
            assert!(run.gan.state.tensors().values().all(|tensor| tensor.kind() != Kind::BFloat16));
            loss
        });
        assert!(full != half && (half / full - 1.0).abs() < 0.05, "{half} against {full} with {critic}");
    }
}

#[test]
fn a_latent_gives_the_same_image_at_batch_1_and_at_batch_64() {
    let data = images([20, 8, 8, 3], 2);
    let posterior = "sampler={type: sghmc, burn_in: 2, keep_every: 2, keep: 3}";
    for kind in [["sampler=adam", "train.average=0"], ["sampler=adam", "train.average=0.9"], [posterior, "seed=1"]] {
        let mut run = trainer(&data, &[TINY_DCGAN[0], TINY_DCGAN[1], "chains.generator=2", kind[0], kind[1]]);
        learn(&mut run, 10);
        let ensemble = Ensemble::of(&run.gan);
        let latents = ensemble.latents(64, 0);
        let alone: Vec<Tensor> = latents.split(1, 0).iter().map(|one| ensemble.generate(one, None).samples).collect();
        let together = ensemble.generate(&latents, None).samples;
        // The kernels differ with the batch size, which can tip a pixel's rounding.
        assert!(largest_gap(&Tensor::cat(&alone, 0), &together) <= 1.0, "{kind:?}");
        assert!(largest_gap(&together, &together.flip(0)) > 1.0);

        let statistics: Vec<_> = ensemble.members.iter().map(|(_, member)| numbers(&member.buffers)).collect();
        let live = numbers(&run.gan.generators.network.buffers.get(0));
        assert_eq!(statistics[0] == live, kind[1] == "train.average=0", "{kind:?}");
        assert!(statistics[1..].iter().all(|other| *other != statistics[0]));
    }
}

#[test]
fn power_iteration_finds_the_spectral_norm() {
    let mut run =
        trainer(&vectors(), &["critic.norm=spectral", "objective=hinge", "critic_sampler={type: sgd, lr: 0}"]);
    (0..100).for_each(|_| run.step());
    let critic = &run.gan.critics.network;
    let weight = critic.layout.params[0].view(&critic.weights).get(0);
    let reached = critic.layout.buffers[0].view(&critic.buffers).get(0).matmul(&weight).norm();
    assert!(largest_gap(&reached, &weight.svd(true, false).1.max()) < 1e-4);
}
