//! The binary, its devices and its registry.

use std::fs;

use ganzoo_core::registry::{self, Kind};
use ganzoo_core::tch::Cuda;
use ganzoo_tests::{Outcome, Sandbox, root};
use walkdir::WalkDir;

use crate::fixtures::{names, tiny_spec};

const EXPECTED: [(Kind, &str); 6] = [
    (Kind::Objective, "fisher wgan-clip wgan-gp standard hinge least-squares relativistic sobolev"),
    (Kind::Sampler, "sghmc adam rmsprop sgd sgld sgnht"),
    (Kind::Generator, "mlp dcgan resnet"),
    (Kind::Critic, "mlp dcgan resnet conv-ssl"),
    (Kind::Regularizer, "r1 r2 lecam"),
    (Kind::Data, "ring grid clusters subspaces images idx cifar table npy mnist fashion-mnist cifar10"),
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '-')
}

#[test]
fn the_binary_lists_every_plugin_from_any_folder_with_no_variable_set() {
    let listing = Outcome::of(Sandbox::default().command("list").env_clear()).ok();
    for (kind, expected) in EXPECTED {
        expected.split(' ').for_each(|name| assert!(registry::find(kind, name).is_some(), "`{name}` is not linked"));
    }
    for name in Kind::ALL.iter().flat_map(|&kind| names(kind)) {
        assert!(words(&listing).any(|word| word == name), "`{name}` is not in:\n{listing}");
    }
}

#[test]
fn a_missing_gpu_is_an_error_that_says_what_is_missing() {
    let sandbox = Sandbox::with_spec(&tiny_spec("data: ring"));
    let mut command = sandbox.command("train spec.yaml --out run --set device=cuda");
    let message = Outcome::of(command.env("CUDA_VISIBLE_DEVICES", "")).fails(2, &["needs a GPU"]);
    assert!(["library", "driver", "device is"].iter().any(|cause| message.contains(cause)), "{message}");
    assert!(!sandbox.path("run").exists());
    assert!(ganzoo_engine::device::choose(&format!("cuda:{}", Cuda::device_count())).is_err());
}

#[test]
fn core_names_no_objective_sampler_regularizer_or_model() {
    let kinds = [Kind::Objective, Kind::Sampler, Kind::Regularizer, Kind::Generator, Kind::Critic, Kind::Augmentation];
    // A tensor's method, and the samplers' elementwise arithmetic.
    let ordinary = ["flip", "formula"];
    let plugins: Vec<&str> = kinds.into_iter().flat_map(names).filter(|name| !ordinary.contains(name)).collect();
    let files = WalkDir::new(root().join("core")).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let found = files.flat_map(|file| {
        let text = fs::read_to_string(file.path()).unwrap().to_lowercase();
        let named = plugins.iter().filter(|&name| words(&text).any(|word| word == *name));
        named.map(|name| format!("`{name}` in {}", file.path().display())).collect::<Vec<_>>()
    });
    assert_eq!(found.collect::<Vec<_>>(), [""; 0]);
}
