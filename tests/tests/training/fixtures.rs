//! Small data and small runs.

use std::collections::BTreeMap;
use std::path::Path;

use ganzoo_core::data::Dataset;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{self, Kind as PluginKind};
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_engine::spec::Draft;
use ganzoo_engine::train::{Gan, Trainer};

/// All that a quick run on vectors depends on, but its data.
pub const TINY: &str = "\
generator: {type: mlp, latent: 3, hidden: [8], norm: none}
critic: {type: mlp, hidden: [8], norm: none}
chains: {generator: 1, critic: 1}
train: {steps: 20, batch: 8, critic_steps: 1, checkpoint_every: 10, log_every: 5}
eval: {metrics: [], every: 1000}
speed: {threads: 1}
device: cpu
";
pub const TINY_DCGAN: [&str; 2] =
    ["generator={type: dcgan, width: 4, norm: batch}", "critic={type: dcgan, width: 4, norm: layer}"];

pub type Tensors = BTreeMap<String, Tensor>;

pub fn tiny_spec(more: &str) -> String {
    format!("{TINY}{more}\n")
}

pub fn draft(text: &str, settings: &[&str]) -> Draft {
    let mut draft = Draft::parse(text, "spec.yaml", Path::new("")).unwrap();
    settings.iter().for_each(|setting| draft.set(setting).unwrap());
    draft
}

pub fn names(kind: PluginKind) -> Vec<&'static str> {
    registry::entries(kind).iter().map(|entry| entry.name).collect()
}

/// Every objective with every sampler.
pub fn pairs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let with_samplers = |objective| names(PluginKind::Sampler).into_iter().map(move |sampler| (objective, sampler));
    names(PluginKind::Objective).into_iter().flat_map(with_samplers)
}

pub fn normal(shape: &[i64], seed: u64) -> Tensor {
    stream(seed, "fixture", Device::Cpu).normal(shape)
}

pub fn vectors() -> Dataset {
    Dataset::new(normal(&[50, 3], 0))
}

/// Noise of this `[N, H, W, C]`, in `classes` classes.
pub fn images(shape: [i64; 4], classes: i64) -> Dataset {
    let pixels = (normal(&shape, 0) * 50.0 + 128.0).clamp(0, 255).to_kind(Kind::Uint8);
    with_classes(Dataset::new(pixels), classes)
}

pub fn with_classes(mut data: Dataset, classes: i64) -> Dataset {
    data.train.labels = Some(Tensor::arange(data.train.count(), (Kind::Int64, Device::Cpu)).remainder(classes));
    data.classes = (0..classes).map(|class| format!("class{class}")).collect();
    data
}

/// The run of `draft` on `data`, whatever data it names.
pub fn trainer_of(draft: &Draft, data: &Dataset, device: Device) -> Trainer {
    ganzoo_core::threads::use_threads(1);
    let spec = draft.resolve(data).unwrap_or_else(|problems| panic!("{problems}"));
    Trainer::new(Gan::new(spec, data.info().unwrap(), device).unwrap(), data).unwrap()
}

/// [`TINY`] with these settings.
pub fn trainer(data: &Dataset, settings: &[&str]) -> Trainer {
    trainer_of(&draft(&tiny_spec("data: ring"), settings), data, Device::Cpu)
}

/// Trains, asserting that all stays finite and that both players move, and gives the logs.
#[track_caller]
pub fn learn(trainer: &mut Trainer, steps: u64) -> BTreeMap<String, f64> {
    let (before, spec) = (trainer.gan.state.snapshot(), trainer.gan.spec.to_value());
    (0..steps).for_each(|_| trainer.step());
    let logs = trainer.take_logs().unwrap_or_else(|divergence| panic!("{divergence} in {spec}"));
    let moved = differing(&before, &trainer.gan.state.tensors());
    assert!(["critic.weights", "generator.weights"].iter().all(|&name| moved.contains(&name.into())), "{spec}");
    logs
}

/// The names of the tensors that are not identical.
pub fn differing(a: &Tensors, b: &Tensors) -> Vec<String> {
    assert!(a.keys().eq(b.keys()), "{:?} against {:?}", a.keys(), b.keys());
    a.iter().filter(|&(name, tensor)| !tensor.equal(&b[name])).map(|(name, _)| name.clone()).collect()
}

#[track_caller]
pub fn assert_identical(a: &Tensors, b: &Tensors, what: &str) {
    let names = differing(a, b);
    assert!(names.is_empty(), "{names:?} differ in {what}");
}

pub fn largest_gap(a: &Tensor, b: &Tensor) -> f64 {
    (a.to_kind(Kind::Double) - b).abs().max().double_value(&[])
}
