//! The default score of each kind of data, on sets whose order a person would agree on.

use std::collections::BTreeMap;

use ganzoo_core::data::{Dataset, Split};
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_engine::evaluator::Evaluator;
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::EvalSpec;
use ganzoo_records::scores::default_rank;
use ganzoo_tests::{Outcome, Sandbox, python, root};

/// Asserts that the default ranking score is `name`, and that it puts fresh real samples first, then mildly changed
/// ones, then those that lack half of the classes and blurred ones, and last uniform noise. Gaussian noise of the same
/// covariance, which can look like blurred samples, must at least come after the mild change.
fn assert_order(data: &Dataset, fresh: &Split, name: &str, mild: Tensor, blurred: Tensor) {
    ganzoo_core::threads::use_threads(1);
    let spec = Draft::parse("data: ring", "battery", "".as_ref()).unwrap().resolve(data).unwrap();
    let (labels, count) = (fresh.labels.as_ref().unwrap(), fresh.count() / 3);
    let evaluator = Evaluator::new(&EvalSpec { samples: count, ..spec.eval.clone() }, data, Device::Cpu).unwrap();
    let sets = [
        ("real", fresh.samples.shallow_clone()),
        ("mild", mild),
        ("dropped", fresh.samples.index(&[Some((labels * 2_i64).le_tensor(&labels.max()))])),
        ("blurred", blurred),
        ("gaussian", gaussian_like(&fresh.samples)),
        ("uniform", uniform_like(&fresh.samples)),
    ];
    let scores = BTreeMap::from(sets.map(|(set, samples)| {
        let samples =
            if data.shape().is_image() { samples.round().clamp(0, 255).to_kind(Kind::Uint8) } else { samples };
        let scores = evaluator.score(&samples.narrow(0, 0, count)).unwrap();
        assert_eq!(default_rank(scores.keys().map(String::as_str), [&spec.to_value()]), Some(name));
        (set, scores[name])
    }));
    println!("{name}: {scores:?}");
    for order in ["dropped", "blurred"].map(|spoilt| ["real", "mild", spoilt, "uniform"]) {
        assert!(order.map(|set| scores[set]).is_sorted_by(|a, b| a < b), "{scores:?}");
    }
    assert!(scores["gaussian"] > scores["mild"], "{scores:?}");
}

fn normal(shape: &[i64]) -> Tensor {
    stream(0, "battery", Device::Cpu).normal(shape).to_kind(Kind::Double)
}

fn uniform_like(samples: &Tensor) -> Tensor {
    let (low, high) = (samples.amin(0, true), samples.amax(0, true));
    stream(0, "battery", Device::Cpu).uniform(&samples.size()) * (high - &low) + low
}

fn gaussian_like(samples: &Tensor) -> Tensor {
    let (rows, count) = (samples.flatten(1, -1).to_kind(Kind::Double), samples.size()[0]);
    let mean = rows.mean_dim(0, true, None);
    (normal(&[count, count]).mm(&(rows - &mean)) / (count as f64).sqrt() + mean).view_as(samples)
}

/// The first half of a set for training, and the second as fresh samples.
fn halves(Split { samples, labels }: &Split) -> [Split; 2] {
    [0, 1].map(|half| Split {
        samples: samples.chunk(2, 0).remove(half),
        labels: labels.as_ref().map(|it| it.chunk(2, 0).remove(half)),
    })
}

/// The images of `battery.py`, with their labels.
fn shipped(name: &str) -> Split {
    let sandbox = Sandbox::default();
    Outcome::of(python().arg(root().join("tests/tests/scoring/battery.py")).arg(sandbox.path(""))).ok();
    let samples = ganzoo_data::open(&sandbox.path(&format!("{name}.npy")), None).unwrap().train.samples;
    Split { samples, labels: Tensor::read_npy(sandbox.path(&format!("{name}-labels.npy"))).ok() }
}

/// The mild change makes the images brighter by these grey `levels`.
fn assert_order_of_images([train, fresh]: [Split; 2], levels: i64) {
    let classes = (0..=fresh.labels.as_ref().unwrap().max().int64_value(&[])).map(|class| class.to_string());
    let data = Dataset { train, classes: classes.collect(), ..Dataset::new(Tensor::new()) };
    let planes = fresh.samples.to_kind(Kind::Float).permute([0, 3, 1, 2]);
    // A box of 3 pixels at a side of 32. It would wipe out a smaller image, which gets a part of it.
    let strength = (planes.size()[2] as f64 / 32.0).min(1.0);
    let blurred = planes.lerp(&planes.avg_pool2d(3, 1, 1, false, false, None), strength).permute([0, 2, 3, 1]);
    assert_order(&data, &fresh, "fid", fresh.samples.to_kind(Kind::Float) + levels, blurred);
}

#[test]
fn photos() {
    assert_order_of_images(halves(&shipped("photos")), 20);
}

#[test]
fn grey_images_with_classes() {
    assert_order_of_images(halves(&shipped("digits")), 10);
}

#[test]
#[ignore = "it needs BATTERY_DATA, the path of images with classes and a held-out split"]
fn your_own_images() {
    let data = ganzoo_data::open(std::env::var("BATTERY_DATA").unwrap().as_ref(), None).unwrap();
    let held_out = data.held_out.unwrap();
    let rows = stream(0, "battery", Device::Cpu).permutation(held_out.count()).slice(0, 0, 1500, 1);
    let pick = |all: &Tensor| all.index_select(0, &rows);
    assert_order_of_images(
        [data.train, Split { samples: pick(&held_out.samples), labels: held_out.labels.as_ref().map(pick) }],
        20,
    );
}

#[test]
fn a_mixture() {
    let data = Draft::parse("data: ring", "battery", "".as_ref()).unwrap().load().unwrap().1;
    let fresh = data.held_out.clone().unwrap();
    let jittered = |deviation: f64| &fresh.samples + normal(&fresh.samples.size()) * deviation;
    assert_order(&data, &fresh, "mode_error", jittered(0.015), jittered(0.06));
}

#[test]
fn a_table_whose_structure_is_in_its_small_columns() {
    let (draws, labels) = (normal(&[6000, 4]), Tensor::arange(6000, (Kind::Int64, Device::Cpu)).remainder(10).eq(0));
    let units = Tensor::from_slice(&[2e4, 1.0, 1e-3]);
    let clusters = labels.to_kind(Kind::Double).unsqueeze(1) * Tensor::from_slice(&[0.0, 30.0, 30.0]);
    let [train, fresh] = halves(&Split {
        samples: (draws.narrow(1, 0, 3) + clusters) * &units,
        labels: Some(labels.to_kind(Kind::Int64)),
    });
    let jittered = |deviation: f64| {
        &fresh.samples + normal(&[3000, 3]).flip(0) * Tensor::from_slice(&[0.0, 1.0, 1e-3]) * deviation
    };
    assert_order(&Dataset::new(train.samples), &fresh, "swd", jittered(2.0), jittered(6.0));
}
