//! `ganzoo predict`, and the scores of a classifier.

use std::fs;

use ganzoo_core::tch::Tensor;
use ganzoo_core::units::numbers;
use ganzoo_engine::train::{Classifier, Prediction, labelled_rows};
use ganzoo_tests::Sandbox;
use image::{GrayImage, Luma};

use crate::fixtures::{learn, tiny_spec, trainer, vectors, with_classes};

fn paint(sandbox: &Sandbox, name: &str, side: u32, level: u8) {
    let path = sandbox.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    GrayImage::from_fn(side, side, |x, y| Luma([level + ((x + y) % 3) as u8])).save(path).unwrap();
}

#[test]
fn a_folder_in_which_only_some_images_have_a_class_gives_a_classifier() {
    let more = "data: {type: images, path: photos}\nobjective: fisher\nlabels: {head: k-plus-one, critic_weight: 5}\n\
        critic_sampler: {type: adam, lr: 0.02}";
    let sandbox = Sandbox::with_spec(&tiny_spec(more));
    for index in 0..12 {
        let folders = if index < 2 { ["dark/", "light/"] } else { ["", "unlabelled/"] };
        paint(&sandbox, &format!("photos/{}d{index}.png", folders[0]), 8, 20 + 3 * index);
        paint(&sandbox, &format!("photos/{}l{index}.png", folders[1]), 8, 200 + 3 * index);
    }
    sandbox.run("train spec.yaml --out run --set train.steps=100 --set train.checkpoint_every=100").ok();
    assert!(sandbox.json("run/summary.json")["data"].as_str().unwrap().starts_with("24 "));

    let new = [("a.png", 230, "light"), ("b.png", 30, "dark"), ("c.png", 40, "dark"), ("d.png", 210, "light")];
    new.iter().for_each(|(file, level, _)| paint(&sandbox, &format!("new/{file}"), 16, *level));
    sandbox.run("predict run new --out classes.csv").ok();
    let mut table = csv::Reader::from_path(sandbox.path("classes.csv")).unwrap();
    assert_eq!(table.headers().unwrap(), vec!["label", "p_dark", "p_light", "uncertainty", "disagreement", "file"]);
    let rows: Vec<(String, f64, f64, f64, f64, String)> = table.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), new.len());
    for ((label, dark, light, uncertainty, _, source), (file, _, class)) in rows.iter().zip(new) {
        assert!(label == class && source.ends_with(file), "{source} is {label}");
        let entropy: f64 = [dark, light].iter().map(|&p| -p * p.max(1e-12).ln()).sum();
        assert!((dark + light - 1.0).abs() < 1e-6 && (uncertainty - entropy).abs() < 1e-5);
    }
}

#[test]
fn predictions_average_the_probabilities_of_the_kept_critics() {
    let data = with_classes(vectors(), 3);
    let sampler = "critic_sampler={type: sghmc, lr: 1e-2, burn_in: 0, keep_every: 3, keep: 2, schedule: constant}";
    let settings = ["objective=standard", sampler, "labels={head: fake-class}", "train.average=0"];
    let mut run = trainer(&data, &settings);
    let mut lone = trainer(&data, &[&settings[..], &["critic_sampler=adam"]].concat());
    let each = [0, 1].map(|_| {
        learn(&mut run, 3);
        lone.gan.critics.network.weights.copy_(&run.gan.critics.network.weights);
        Classifier::of(&lone.gan).unwrap().predict(&data.train.samples).probabilities
    });
    let together = Classifier::of(&run.gan).unwrap().predict(&data.train.samples);
    assert!(together.probabilities.allclose(&((&each[0] + &each[1]) / 2.0), 0.0, 1e-6, false));
    assert!(together.disagreement.max().double_value(&[]) > 1e-6);
    assert!(Classifier::of(&trainer(&data, &[]).gan).is_err());
}

#[test]
fn a_classifiers_scores_are_those_worked_out_on_paper() {
    let probabilities = Tensor::from_slice2(&[[0.9, 0.1], [0.9, 0.1], [0.3, 0.7], [0.5, 0.5]]);
    let prediction = Prediction { probabilities, uncertainty: Tensor::new(), disagreement: Tensor::new() };
    let scores = prediction.scores(&Tensor::from_slice(&[0i64, 1, 1, -1]));
    let expected = [("error", 1.0), ("log_likelihood", (0.9f64 * 0.1 * 0.7).ln()), ("calibration_error", 0.8 + 0.3)];
    expected.iter().for_each(|(name, sum)| assert!((scores[name] - sum / 3.0).abs() < 1e-12, "{name}"));
}

#[test]
fn kept_labels_are_balanced_and_follow_the_seed() {
    let data = with_classes(vectors(), 3);
    let rows = ["seed=0", "seed=1"]
        .map(|seed| labelled_rows(&trainer(&data, &["labels.count=7", seed]).gan.spec, &data).unwrap().unwrap());
    let labels = data.train.labels.as_ref().unwrap().index_select(0, &rows[0]);
    assert_eq!(numbers(&labels.bincount(None::<Tensor>, 3)), [3.0, 2.0, 2.0]);
    assert!(!rows[0].equal(&rows[1]));
}
