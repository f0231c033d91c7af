//! Games whose outcome is known.

use ganzoo_core::game::{Game, Samples, Scorer, Turn};
use ganzoo_core::objective::Setup;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{Kind as PluginKind, Plugin, tagged};
use ganzoo_core::state::State;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_engine::train::Phase;

use crate::fixtures::{
    TINY_DCGAN, draft, images, largest_gap, learn, names, normal, pairs, trainer, trainer_of, vectors,
};

/// WGAN-GP's penalty at λ = 10, on random batches of this shape.
fn penalty(critic: &dyn Scorer, shape: &[i64]) -> Tensor {
    let spec = draft("objective: {type: wgan-gp, lambda: 10}", &[]);
    let objective = spec.block::<Plugin<dyn tagged::Objective>>("objective").unwrap();
    let [real, fake] = [0, 1].map(|seed| Samples::batch(&normal(shape, seed), None));
    let random = stream(0, "penalty", Device::Cpu);
    let game = Game::new(critic, Turn::Critic, real, fake, &random);
    let loss = objective.build(&Setup::new(State::new(Device::Cpu), 1, 1)).critic_loss(&game);
    loss.terms.iter().find(|(name, _)| *name == "penalty").unwrap().1.tensor().sum(None)
}

#[test]
fn a_linear_critic_of_norm_3_has_a_penalty_of_40() {
    for shape in [&[1, 2][..], &[64, 2], &[5, 28, 28, 1], &[3, 37, 50, 3]] {
        let direction = normal(&shape[1..], 2).view([-1]);
        let weight = &direction / direction.norm() * 3.0;
        let found = penalty(&|x: &Tensor| x.flatten(1, -1).mv(&weight), shape).double_value(&[]);
        assert!((found - 40.0).abs() < 1e-3, "{found} at {shape:?}");
    }
}

#[test]
fn a_constant_critic_has_a_penalty_of_lambda_and_finite_gradients() {
    let mut run = trainer(&vectors(), &["objective={type: wgan-gp, lambda: 7}", "sampler=adam"]);
    let _ = run.gan.critics.network.weights.zero_();
    run.step();
    assert_eq!(run.take_logs().unwrap()["critic/penalty"], 7.0);
    assert!(run.gan.state.tensors().values().all(|tensor| numbers(tensor).iter().all(|x| x.is_finite())));
}

#[test]
fn each_mixed_image_is_one_constant_and_they_differ() {
    let zeros = Tensor::zeros([16, 5, 6, 3], (Kind::Float, Device::Cpu));
    let (real, fake) = (Samples::batch(&(&zeros + 1.0), None), Samples::batches(&zeros.repeat([2, 1, 1, 1, 1]), None));
    let (critic, random) = (|x: &Tensor| x.sum(None), stream(0, "penalty", Device::Cpu));
    let mixed = Game::new(&critic, Turn::Critic, real, fake, &random).between().tensor().view([32, -1]);
    assert!(mixed.amin(1, false).equal(&mixed.amax(1, false)));
    let mut constants = numbers(&mixed.select(1, 0));
    constants.sort_by(f64::total_cmp);
    assert!(constants[0] >= 0.0 && constants[31] <= 1.0 && constants.is_sorted_by(|a, b| a < b), "{constants:?}");
}

#[test]
fn four_generators_against_four_critics_stay_finite_at_scores_of_100() {
    let losses = names(PluginKind::Objective).into_iter().chain(["{type: standard, loss: minimax}"]);
    for objective in losses {
        let settings = [&format!("objective={objective}"), "sampler=adam", "chains={generator: 4, critic: 4}"];
        let mut run = trainer(&vectors(), &settings);
        let critics = &run.gan.critics.network;
        let bias = critics.layout.params.iter().find(|slot| slot.name == "score.bias").unwrap();
        bias.view(&critics.weights).copy_(&Tensor::from_slice(&[100f32, -100.0, 100.0, -100.0]).view([4, 1, 1]));
        let logs = learn(&mut run, 1);
        assert!(logs["critic/loss"].is_finite() && logs["generator/loss"].is_finite());
    }
}

#[test]
fn one_chains_weights_never_reach_another_chain_of_its_player() {
    let networks = [
        ["generator.norm=none", "critic.norm=none"],
        ["generator.norm=batch", "critic.norm=batch"],
        ["generator.norm=spectral", "critic.norm=spectral"],
    ];
    for (player, turn) in [("generator", Turn::Generator), ("critic", Turn::Critic)] {
        for (norms, sampler) in networks.iter().zip(["sampler=sgnht", "sampler=adam", "sampler=sghmc"]) {
            let [plain, disturbed] = [1.0, 1.5].map(|factor| {
                let chains = "chains={generator: 2, critic: 2}";
                let mut run = trainer(&vectors(), &["objective=fisher", sampler, chains, norms[0], norms[1]]);
                let _ = run.gan.state.tensors()[&format!("{player}.weights")].get(0).g_mul_scalar_(factor);
                for index in 0..3 {
                    run.prepare(Phase::Update(turn), index);
                    run.compute(Phase::Update(turn));
                }
                run.gan.state.tensors()
            });
            let parts = ["weights", "buffers"].map(|part| format!("{player}.{part}"));
            assert!(!plain[&parts[0]].get(0).equal(&disturbed[&parts[0]].get(0)));
            for name in parts.iter().map(String::as_str).chain((turn == Turn::Critic).then_some("objective.lambda")) {
                assert!(plain[name].get(1).equal(&disturbed[name].get(1)), "{name} with {norms:?}");
            }
        }
    }
}

#[test]
fn every_augmentation_trains_with_every_penalty() {
    let data = images([8, 8, 8, 3], 2);
    for augmentation in names(PluginKind::Augmentation) {
        for penalty in ["objective=wgan-gp", "objective=sobolev", "regularizers=[r1, r2]"] {
            let [plain, augmented] = ["", augmentation].map(|name| {
                let mut run = trainer(&data, &[TINY_DCGAN[0], TINY_DCGAN[1], penalty, &format!("augment=[{name}]")]);
                learn(&mut run, 2)["critic/loss"]
            });
            assert_ne!(plain, augmented);
        }
    }
}

#[test]
fn every_pair_trains_from_a_three_line_spec() {
    let (_, ring) = draft("data: ring", &[]).load().unwrap();
    for (objective, sampler) in pairs() {
        let spec = draft(&format!("data: ring\nobjective: {objective}\nsampler: {sampler}\n"), &[]);
        spec.check().unwrap();
        learn(&mut trainer_of(&spec, &ring, Device::Cpu), 2);
    }
}

#[test]
fn clipping_holds_under_every_sampler() {
    for sampler in names(PluginKind::Sampler) {
        let settings = ["objective={type: wgan-clip, clip: 0.125}", &format!("critic_sampler={sampler}")];
        let mut run = trainer(&vectors(), &settings);
        learn(&mut run, 5);
        let weights = &run.gan.critics.network.weights;
        assert!(largest_gap(weights, &weights.zeros_like()) <= 0.125);
    }
}

#[test]
fn a_nan_is_traced_to_its_step_chain_and_term() {
    let mut run = trainer(&vectors(), &["objective=hinge", "sampler=adam", "chains.critic=3"]);
    learn(&mut run, 4);
    run.step();
    let _ = run.gan.critics.network.weights.get(2).fill_(f64::NAN);
    (0..3).for_each(|_| run.step());
    let message = run.take_logs().unwrap_err().to_string();
    assert_eq!(message, "diverged at step 6: `adversarial` of critic chain 2 is not finite");
}
