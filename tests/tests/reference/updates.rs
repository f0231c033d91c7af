//! One update of each player: its loss, its gradient and all the state that it changes.

use std::collections::BTreeMap;

use ganzoo_core::data::Dataset;
use ganzoo_core::game::one_hot;
use ganzoo_core::game::{Samples, Turn};
use ganzoo_core::nn::Network;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{self, Device, Kind, Tensor};
use ganzoo_core::torch::RandomSource;
use ganzoo_engine::train::Streams;
use ganzoo_engine::train::{Gan, Inputs, Terms, Trainer};
use serde_json::json;

use crate::draft;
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
const SEVERAL: &str = "chains={generator: 3, critic: 2}";
const PENALTIES: &str = "regularizers=[{type: r1, gamma: 3}, {type: r2, gamma: 2}, {type: lecam, lambda: 0.7}]";

/// Each objective, and whether it allows batch norm in the critic.
const OBJECTIVES: [(&str, bool); 9] = [
    ("{type: standard, loss: non-saturating}", true),
    ("{type: standard, loss: minimax}", true),
    ("{type: wgan-clip, clip: 0.2}", true),
    ("{type: wgan-gp, lambda: 10}", false),
    ("{type: fisher, rho: 0.4, feature_decay: 0.02, head_decay: 0.1}", true),
    ("hinge", true),
    ("least-squares", true),
    ("relativistic", true),
    ("{type: sobolev, rho: 0.4}", false),
];
const NORMS: [&str; 4] = ["none", "batch", "layer", "spectral"];
const VECTOR: &[i64] = &[5];
const GREY: &[i64] = &[16, 16, 1];
const COLOUR: &[i64] = &[8, 8, 3];
const ODD: &[i64] = &[19, 22, 3];

/// A case's group, the shape of its samples, and its settings.
type Plan = (&'static str, &'static [i64], Vec<String>);

fn plan(group: &'static str, shape: &'static [i64], [model, norm, objective]: [&str; 3], more: &[&str]) -> Plan {
    let (generator, critic) = match model {
        "mlp" => ("mlp, hidden: [7, 6], slope: 0.2", "mlp, hidden: [8, 7], slope: 0.2, noise: 0, input_noise: 0"),
        // Layers of fewer than 8 channels take a path of their own, and these have both kinds.
        "dcgan" => ("dcgan, width: 8, extra_layers: 1", "dcgan, width: 8, extra_layers: 1"),
        "resnet" => ("resnet, width: 8", "resnet, width: 8"),
        _ => ("dcgan, width: 4, extra_layers: 0", "conv-ssl, width: 4, dropout: 0, input_dropout: 0"),
    };
    let settings = [
        format!("generator={{type: {generator}, latent: 4, norm: {norm}}}"),
        format!("critic={{type: {critic}, norm: {norm}}}"),
        format!("objective={objective}"),
    ];
    (group, shape, settings.into_iter().chain(more.iter().map(|&setting| setting.into())).collect())
}

fn plans() -> Vec<Plan> {
    let [standard, _, _, wgan_gp, fisher, hinge, _, relativistic, sobolev] = OBJECTIVES.map(|(block, _)| block);
    let mut plans = Vec::new();
    for (index, (objective, allows_batch)) in OBJECTIVES.into_iter().enumerate() {
        for (offset, norm) in NORMS.into_iter().enumerate().filter(|&(_, norm)| allows_batch || norm != "batch") {
            let images = [GREY, COLOUR, ODD][(index + offset) % 3];
            plans.push(plan("mlp", VECTOR, ["mlp", norm, objective], &[]));
            plans.push(plan("dcgan", images, ["dcgan", norm, objective], &[]));
            plans.push(plan("chains", VECTOR, ["mlp", norm, objective], &[SEVERAL]));
        }
        plans.push(plan("regularizers", VECTOR, ["mlp", "none", objective], &[PENALTIES, SEVERAL]));
    }
    for norm in NORMS {
        let objective = if norm == "batch" { fisher } else { wgan_gp };
        plans.push(plan("mlp", COLOUR, ["mlp", norm, objective], &[]));
        plans.push(plan("chains", COLOUR, ["dcgan", norm, objective], &[SEVERAL]));
        plans.push(plan("resnet", GREY, ["resnet", norm, objective], &[]));
        plans.push(plan("conv-ssl", ODD, ["conv-ssl", norm, objective], &[]));
    }
    plans.push(plan("resnet", &[33, 35, 3], ["resnet", "layer", wgan_gp], &[]));
    plans.push(plan("regularizers", ODD, ["dcgan", "layer", relativistic], &[PENALTIES]));
    plans.push(plan("regularizers", VECTOR, ["mlp", "batch", hinge], &["regularizers=[{type: lecam, lambda: 0.7}]"]));

    let labels = |head: &str, conditional: bool| {
        format!("labels={{head: {head}, conditional: {conditional}, critic_weight: 1.5, generator_weight: 0.3}}")
    };
    for head in ["linear", "k-plus-one", "fake-class"] {
        for objective in [standard, fisher, wgan_gp, sobolev] {
            plans.push(plan("labels", VECTOR, ["mlp", "none", objective], &[&labels(head, false)]));
            plans.push(plan("labels", VECTOR, ["mlp", "layer", objective], &[&labels(head, true), SEVERAL]));
        }
        plans.push(plan("labels", GREY, ["conv-ssl", "batch", fisher], &[&labels(head, true), SEVERAL]));
    }
    let (projection, by_class) = (labels("projection", true), "generator.norm=conditional-batch");
    for (model, shape) in [("mlp", VECTOR), ("dcgan", COLOUR), ("resnet", COLOUR)] {
        plans.push(plan("projection", shape, [model, "spectral", hinge], &[&projection, by_class]));
        plans.push(plan("projection", shape, [model, "none", hinge], &[&projection, by_class, SEVERAL, PENALTIES]));
    }
    for unlabelled in [
        "regularizers=[{type: iic, weight: 0.8}]",
        "regularizers=[{type: fixmatch, weight: 2, start: 0, confidence: 0.42}]",
        "regularizers=[{type: fixmatch, weight: 2, start: 1, confidence: 0.42}]",
    ] {
        for chains in [&[][..], &[SEVERAL]] {
            let more = [&labels("k-plus-one", false), unlabelled];
            plans.push(plan("labels", VECTOR, ["mlp", "layer", fisher], &[&more, chains].concat()));
        }
    }
    plans
}

pub fn cases() -> impl Iterator<Item = Case> {
    (0..).zip(plans()).map(|(seed, (group, shape, settings))| {
        let random = stream(seed, "case", Device::Cpu);
        let mut gan = build(shape, &settings, &random);
        let mut inputs = scramble(&gan, &random);
        let mut found = BTreeMap::new();
        for turn in [Turn::Critic, Turn::Generator] {
            let before = gan.state.snapshot();
            update(&mut gan, turn, &random, &mut inputs, &mut found);
            gan.state.restore(&before).unwrap();
        }
        let name = format!("{shape:?} with {}", settings.join(" "));
        Case { group, name, settings: json!({"spec": gan.spec.to_value()}), inputs, found }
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
    give("mixing", &streams().penalty.uniform(&[generators, BATCH]));
    let inputs = || Inputs {
        real: real.clone(),
        labelled: gan.spec.labels.as_ref().map(|_| labelled.clone()).filter(|_| turn == Turn::Critic),
        fake: None,
    };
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
    resnets_agree: "resnet",
    the_semi_supervised_critic_agrees: "conv-ssl",
    label_heads_agree: "labels",
    projection_and_conditional_batch_norm_agree: "projection",
}
