//! One update of each player: its loss, its gradient and all the state that it changes.

use std::collections::BTreeMap;

use ganzoo_core::data::Dataset;
use ganzoo_core::game::one_hot;
use ganzoo_core::game::{Game, Samples, Turn};
use ganzoo_core::nn::Network;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{self, Device, Kind, Tensor};
use ganzoo_core::torch::RandomSource;
use ganzoo_engine::train::Streams;
use ganzoo_engine::train::{Gan, Inputs, Terms, Trainer};
use serde_json::json;

use crate::draft;
use crate::plans::{RECENT, plans};
use crate::pytorch::{Case, agrees};

const BATCH: i64 = 6;
const CLASSES: i64 = 3;
/// Without momentum, this sampler's velocity is the gradient.
const BASE: &str = "
data: ring
sampler: {type: sgd, lr: 0.05, momentum: 0, schedule: constant}
critic_sampler: {type: sgd, lr: 0.05, momentum: 0, schedule: constant}
chains: {generator: 1, critic: 1}
regularizers: []
augment: []
train: {batch: 6}
eval: {metrics: []}
";

/// What the regularizers draw from their stream, in their order.
fn draws(gan: &Gan, random: &RandomSource) -> Vec<(&'static str, Tensor)> {
    let (generators, shape) = (gan.spec.chains.generator, gan.data.shape.dims());
    // Whether each image is mirrored, and how far it moves down and right.
    let changes = |count: i64| {
        let (mirrored, reach) = (random.uniform(&[count]).lt(0.5).to_kind(Kind::Int64), shape[0] / 8);
        let [down, right] = [(); 2].map(|()| random.indices(count, 2 * reach + 1) - reach);
        Tensor::stack(&[mirrored, down, right], 1)
    };
    match gan.spec.regularizers.first().map(|regularizer| regularizer.name()) {
        Some("dragan") => {
            vec![("jitter", random.uniform(&[&[BATCH], &shape[..]].concat())), ("reach", random.uniform(&[BATCH]))]
        }
        Some("path-length") => vec![("directions", random.normal(&[&[generators, BATCH], &shape[..]].concat()))],
        Some("bcr") => vec![("real_changes", changes(BATCH)), ("fake_changes", changes(generators * BATCH))],
        _ => Vec::new(),
    }
}

pub fn cases() -> impl Iterator<Item = Case> {
    (0..).zip(plans()).map(|(seed, (group, shape, settings))| {
        let random = stream(seed, "case", Device::Cpu);
        let mut gan = build(shape, &settings, &random);
        let mut inputs = scramble(&gan, &random);
        let mut found = BTreeMap::new();
        for turn in [Turn::Critic, Turn::Generator] {
            let before = gan.state.snapshot();
            update(&mut gan, turn, &random, &mut inputs, &mut found, RECENT.contains(&group));
            gan.state.restore(&before).unwrap();
        }
        let name = format!("{shape:?} with {}", settings.join(" "));
        Case {
            group,
            name,
            settings: json!({"spec": gan.spec.to_value(), "outputs": RECENT.contains(&group)}),
            inputs,
            found,
        }
    })
}

fn build(shape: &[i64], settings: &[String], random: &RandomSource) -> Gan {
    let samples = random.uniform(&[&[12], shape].concat());
    let mut data = Dataset::new(if shape.len() == 1 { samples } else { (samples * 255.0).to_kind(Kind::Uint8) });
    data.train.labels = Some(Tensor::arange(12, (Kind::Int64, Device::Cpu)).remainder(CLASSES));
    data.classes = (0..CLASSES).map(|class| class.to_string()).collect();
    let mut draft = draft(BASE);
    settings.iter().for_each(|setting| draft.set(setting).unwrap());
    let gan = Gan::new(draft.resolve(&data).unwrap(), data.info().unwrap(), Device::Cpu).unwrap();
    Trainer::new(gan, &data).unwrap().gan
}

/// Moves the state away from its start, where zeros and ones would hide mistakes, and gives a copy of it by name.
fn scramble(gan: &Gan, random: &RandomSource) -> BTreeMap<String, Tensor> {
    let mut inputs = BTreeMap::new();
    for (name, mut variable) in variables(gan) {
        variable += random.normal(&variable.size()) * 0.3;
        inputs.insert(name, variable.copy());
    }
    for (player, network) in [("generator", &gan.generators.network), ("critic", &gan.critics.network)] {
        for slot in &network.layout.params {
            let mut weights = slot.view(&network.weights);
            weights += random.normal(&weights.size()) * if slot.shape.len() == 4 { 0.1 } else { 0.2 };
            inputs.insert(format!("{player}.{}", slot.name), weights.copy());
            // With the exact singular vector, spectral norm divides by the exact norm.
            let singular = slot.name.replace(".weight", ".singular");
            if let Some(vector) = network.layout.buffers.iter().find(|buffer| buffer.name == singular) {
                let (left, ..) = weights.flatten(2, -1).to_kind(Kind::Double).svd(true, true);
                vector.view(&network.buffers).copy_(&left.select(2, 0).unsqueeze(1));
            }
        }
        let order = network.layout.params.iter().map(|slot| (&slot.name, slot.offset));
        inputs.extend(order.map(|(name, offset)| (format!("offset.{player}.{name}"), Tensor::from(offset))));
    }
    inputs
}

/// What the losses remember, each with a number for each critic.
fn variables(gan: &Gan) -> impl Iterator<Item = (String, Tensor)> {
    let all = gan.state.tensors().into_iter();
    let own = all.filter(|(name, _)| name.starts_with("objective.") || name.starts_with("regularizer."));
    own.map(|(name, tensor)| (name, tensor.view([-1])))
}

fn update(
    gan: &mut Gan,
    turn: Turn,
    random: &RandomSource,
    inputs: &mut BTreeMap<String, Tensor>,
    found: &mut BTreeMap<String, Tensor>,
    with_outputs: bool,
) {
    let player = if turn == Turn::Critic { "critic" } else { "generator" };
    let mut give = |name: &str, tensor: &Tensor| drop(inputs.insert(format!("{player}/{name}"), tensor.copy()));
    let [real, labelled] = ["real", "labelled"].map(|name| {
        let samples = random.uniform(&[vec![BATCH], gan.data.shape.dims()].concat()) * 2.0 - 1.0;
        let classes = random.indices(BATCH, CLASSES);
        give(name, &samples);
        give(&format!("{name}_classes"), &classes);
        Samples::batch(&samples, Some(&one_hot(&classes, CLASSES)))
    });

    // Fresh streams draw the same numbers again.
    let streams = || Streams::new(7, Device::Cpu, RandomSource::on_host);
    let generators = gan.spec.chains.generator;
    give("latents", &streams().latents.normal(&[generators, BATCH, gan.model.latent]));
    give("mixing", &streams().penalty.uniform(&[generators, BATCH / gan.spec.critic.pack()]));
    draws(gan, &streams().penalty).iter().for_each(|(name, drawn)| give(name, drawn));
    let layers = streams().layers;
    for chain in 0..generators {
        for slot in gan.model.layout.buffers.iter().filter(|slot| slot.name.ends_with(".noise")) {
            give(&format!("{chain}.{}", slot.name), &layers.normal(&[&[BATCH, 1], &slot.shape[..]].concat()));
        }
    }
    // The projected critic's zooms and shifts. On its own turn, both batches share a pass.
    let (layers, count) = (streams().layers, if turn == Turn::Critic { 2 * BATCH } else { BATCH });
    let views = Tensor::stack(&[(); 3].map(|()| layers.uniform(&[count])), 0);
    give("real_views", &views.narrow(1, 0, BATCH));
    give("fake_views", &views.narrow(1, count - BATCH, BATCH));
    let inputs = || Inputs {
        real: real.clone(),
        labelled: gan.spec.labels.as_ref().map(|_| labelled.clone()).filter(|_| turn == Turn::Critic),
        fake: None,
    };
    if with_outputs && turn == Turn::Generator {
        let outputs = |game: &Game| [game.fake().tensor().copy(), game.real_scores().tensor().mean_dim(2, false, None)];
        let outputs = gan.play(turn, inputs(), &streams(), false, outputs).map(|it| it.detach().flatten(0, -1));
        found.extend(["fakes", "scores"].map(String::from).into_iter().zip(outputs));
    }
    if let Some(classes) = gan.play(turn, inputs(), &streams(), false, |game| game.fake().classes().map(Tensor::copy)) {
        give("fake_classes", &classes.argmax(-1, false).view([generators, BATCH]));
    }

    gan.losses.set_clock(0);
    let (gradient, loss) = gan.gradient(turn, Terms::Main, inputs(), &streams());
    gan.player_mut(turn).sampler.prepare(0, 0);
    gan.apply(turn, gradient, &streams());
    tch::no_grad(|| loss.assign());
    let is_own = |name: &String| name.starts_with("regularizer.path-length") == (turn == Turn::Generator);
    found.extend(variables(gan).filter(|(name, _)| is_own(name)).map(|(name, tensor)| (name, tensor.copy())));
    let network = &gan.player(turn).network;
    // Beside a 1, a loss that happens to be near 0 is judged by its absolute error.
    let loss = Tensor::from_slice(&[loss.total().to_number(), 1.0]);
    let gradient = gan.state.tensors()[&format!("{player}.sampler.velocity")].copy();
    let results = [("loss", loss), ("gradient", gradient), ("weights", network.weights.copy())];
    found.extend(results.map(|(name, tensor)| (format!("{player}/{name}"), tensor)));
    found.extend(running_statistics(network).map(|(name, tensor)| (format!("{player}/{name}"), tensor)));
}

/// Each batch norm's running means, then its variances, as `[chains, 2 × channels]`.
fn running_statistics(network: &Network) -> impl Iterator<Item = (String, Tensor)> {
    network.layout.buffers.windows(2).filter_map(|pair| {
        let layer = pair[0].name.strip_suffix(".mean")?;
        Some((layer.into(), Tensor::cat(&[pair[0].view(&network.buffers), pair[1].view(&network.buffers)], 1)))
    })
}

macro_rules! groups {
    ($($test:ident: $group:literal),* $(,)?) => {$(
        #[test]
        fn $test() {
            agrees($group);
        }
    )*};
}

groups! {
    every_objective_agrees_on_mlps_with_each_norm: "mlp",
    every_objective_agrees_on_dcgans_with_each_norm: "dcgan",
    every_objective_agrees_with_several_generators_and_critics: "chains",
    regularizers_agree_with_every_objective: "regularizers",
    objectives_on_features_and_f_divergences_agree: "further objectives",
    regularizers_of_either_player_agree: "further regularizers",
    packed_critics_agree: "packs",
    resnets_agree: "resnet",
    r3gan_agrees: "r3gan",
    stylegan2_agrees: "stylegan2",
    the_projected_critic_agrees: "projected",
    the_semi_supervised_critic_agrees: "conv-ssl",
    label_heads_agree: "labels",
    projection_and_conditional_batch_norm_agree: "projection",
}
