//! Variants differ in what the user varies, and in what follows from the objective and the sampler.

use std::path::Path;

use ganzoo_core::nn::NormKind;
use ganzoo_core::registry::{self, Kind};
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::Spec;
use ganzoo_tests::Sandbox;
use serde_json::{Value, json};

use crate::fixture::{resolved, write_photos};

const PHOTOS: &str = "{type: npy, path: photos.npy}";

fn variants(spec: &str) -> Vec<(String, Spec)> {
    let sandbox = Sandbox::with_spec(spec);
    write_photos(&sandbox);
    resolved(&sandbox)
}

fn names(kind: Kind) -> Vec<&'static str> {
    registry::entries(kind).iter().map(|entry| entry.name).collect()
}

#[test]
fn every_regularizer_and_augmentation_changes_nothing_but_itself() {
    let datasets = [PHOTOS, "ring", "ring\nlabels: {}"];
    for (key, kind) in [("regularizers", Kind::Regularizer), ("augment", Kind::Augmentation)] {
        for name in names(kind) {
            let suits = |data: &&str| {
                let sandbox = Sandbox::with_spec(&format!("data: {data}\n{key}: [{name}]"));
                write_photos(&sandbox);
                Draft::read(&sandbox.path("spec.yaml")).unwrap().load().is_ok()
            };
            let suited: Vec<&str> = datasets.into_iter().filter(suits).take(2).collect();
            assert!(!suited.is_empty(), "{name} suits no data");
            // Each objective has a comparison of its own, where no other's needs can hide this plugin's.
            for (data, objective) in suited.iter().flat_map(|data| [(data, "fisher"), (data, "wgan-gp")]) {
                let grid = json!({"sampler": names(Kind::Sampler), key: [[], [name]]});
                let specs = variants(&format!("data: {data}\nobjective: {objective}\ncompare: {{grid: {grid}}}"));
                assert_eq!(specs.len(), 2 * names(Kind::Sampler).len());
                for [(_, without), (name, with)] in specs.as_chunks().0 {
                    assert_eq!(without.differences(with), [key], "{objective} + {name} on {data}");
                }
            }
        }
    }
}

#[test]
fn an_option_changes_nothing_but_itself() {
    let options = [
        ("sampler.lr", "0.1"),
        ("sampler.betas", "[0.1, 0.2]"),
        ("sampler.schedule.floor", "0.5"),
        ("critic_sampler.lr", "0.1"),
        ("critic.norm", "spectral"),
        ("generator.norm", "none"),
        ("objective.rho", "0.5"),
        ("chains.generator", "3"),
    ];
    let changes = options.map(|(key, value)| format!("{key}: {{{key}: {value}}}")).join(", ");
    let typed = "critic.norm again: {critic: {type: dcgan, norm: spectral}}";
    let specs = variants(&format!(
        "data: {PHOTOS}\nsampler: {{eps: 1e-6}}\ncompare: {{variants: {{base: {{}}, {changes}, {typed}}}}}"
    ));
    assert_eq!(specs.len(), options.len() + 2);
    for (name, spec) in &specs[1..] {
        assert_eq!(specs[0].1.differences(spec), [name.trim_end_matches(" again")]);
    }
}

#[test]
fn if_one_variant_needs_layer_norm_all_get_it_unless_they_choose() {
    let norms = |variants_block: &str| -> Vec<NormKind> {
        let specs =
            variants(&format!("data: {PHOTOS}\ncompare: {{variants: {{a: {{objective: fisher}}, {variants_block}}}}}"));
        specs.iter().map(|(_, spec)| spec.critic.norm()).collect()
    };
    assert_eq!(norms("b: {objective: hinge}"), [NormKind::Batch; 2]);
    assert_eq!(norms("b: {objective: wgan-gp}"), [NormKind::Layer; 2]);
    assert_eq!(
        norms("b: {regularizers: r1}, c: {critic.norm: none}"),
        [NormKind::Layer, NormKind::Layer, NormKind::None]
    );
    assert_eq!(norms("b: {regularizers: r1, critic.norm: none}"), [NormKind::Batch, NormKind::None]);
}

fn alone(settings: &Value) -> Spec {
    Draft::parse(&settings.to_string(), "spec", Path::new("")).unwrap().load().unwrap().0
}

#[test]
fn in_a_run_alone_an_option_set_to_its_default_changes_nothing() {
    for (objective, sampler) in ["standard", "wgan-clip"]
        .into_iter()
        .flat_map(|it| names(Kind::Sampler).into_iter().map(move |name| (it, name)))
    {
        let mut settings = json!({"data": {"type": "ring", "count": 20}, "objective": objective, "sampler": sampler});
        let plain = alone(&settings);
        settings["sampler"] = json!({"type": sampler, "lr": plain.to_value()["sampler"]["lr"]});
        assert_eq!(plain.differences(&alone(&settings)), [""; 0], "{objective} + {sampler}");
        settings["sampler"]["lr"] = json!(0.123);
        assert_eq!(plain.differences(&alone(&settings)), ["sampler.lr"], "{objective} + {sampler}");
    }
}

#[test]
fn in_a_run_alone_the_critic_follows_the_samplers_other_options() {
    let sampler = json!({"betas": [0.1, 0.2], "schedule": "constant"});
    let spec = alone(&json!({"data": "ring", "sampler": sampler, "critic_sampler": {"lr": 0.5}})).to_value();
    let critic = &spec["critic_sampler"];
    assert_eq!(
        json!([critic["betas"], critic["schedule"]["type"], critic["lr"]]),
        json!([[0.1, 0.2], "constant", 0.5])
    );
}
