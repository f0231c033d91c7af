use ganzoo_core::serde_json::json;
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::numbers;

use crate::assert_refused;
use crate::labels;
use crate::load;

#[test]
fn real_samples_are_of_high_quality_as_often_as_a_gaussian_allows() {
    for (name, count) in [("ring", 8), ("grid", 25), ("clusters", 3)] {
        let data = load(json!({"type": name})).unwrap();
        let modes = data.modes.as_ref().unwrap();
        assert_eq!((modes.shares().len(), data.classes.len(), data.train.count()), (count, count, 10_000));
        let (nearest, distance) = modes.nearest(&data.train.samples);
        assert!(nearest.equal(data.train.labels.as_ref().unwrap()));
        let within = distance.le(1.0).to_kind(Kind::Double).mean(None).double_value(&[]);
        assert!((within - (1.0 - (-4.5_f64).exp())).abs() < 0.004, "{name}: {within}");
        assert!(!data.held_out.unwrap().samples.equal(&data.train.samples));
    }
}

#[test]
fn centres_and_deviations_are_the_published_ones() {
    let root = 2.0_f64.sqrt();
    for (name, [x, y], deviation) in
        [("ring", [root, -root], 0.02), ("grid", [-4.0, 2.0], 0.05), ("clusters", [230.0, 20.0], 3.0)]
    {
        let modes = load(json!({"type": name})).unwrap().modes.unwrap();
        let distances = numbers(&modes.nearest(&Tensor::from_slice2(&[[x, y], [x, y + 3.0 * deviation]])).1);
        assert!(distances[0] < 1e-9 && (distances[1] - 1.0).abs() < 1e-9, "{name}: {distances:?}");
    }
}

#[test]
fn only_the_datas_own_seed_changes_it() {
    let print = |seed: u64| load(json!({"type": "ring", "seed": seed})).unwrap().info().unwrap().fingerprint;
    assert_eq!(print(1), print(1));
    assert_ne!(print(1), print(2));
}

#[test]
fn a_mixture_has_its_weights_in_its_own_units() {
    let centres = [[1e9, 0.0], [1e9, 1.0]];
    let data =
        load(json!({"type": "mixture", "centres": centres, "weights": [3, 1], "deviation": 0.01, "count": 1000}));
    let data = data.unwrap();
    assert_eq!(labels(&data.train).iter().sum::<i64>(), 250);
    assert!(data.modes.unwrap().nearest(&data.train.samples).0.equal(&data.train.labels.unwrap()));

    assert_refused(load(json!({"type": "mixture", "centres": [[0], [1, 2]]})), &["same number of coordinates"]);
    assert_refused(load(json!({"type": "mixture", "centres": centres, "weights": [1]})), &["1 weights for 2"]);
    assert_refused(load(json!({"type": "mixture", "centres": centres, "weights": [2, -1]})), &["more than 0"]);
}

#[test]
fn each_subspace_is_a_plane_that_its_samples_hit() {
    let data = load(json!({"type": "subspaces"})).unwrap();
    let (samples, classes, modes) = (data.train.samples, data.train.labels.unwrap(), data.modes.unwrap());
    assert_eq!(samples.size(), [10_000, 100]);
    let cluster = samples.index(&[Some(classes.eq(3))]);
    let singular = numbers(&cluster.svd(true, false).1);
    assert!(cluster.size()[0] == 1000 && singular[1] > 100.0 && singular[2] < 1e-6, "{singular:?}");

    let (nearest, distance) = modes.nearest(&samples);
    assert!(nearest.equal(&classes) && distance.max().double_value(&[]) < 1e-5);
    let strays = Tensor::cat(&[samples.narrow(0, 0, 50).flip([1]), samples.narrow(0, 0, 1) * 0.0], 0);
    assert!(modes.nearest(&strays).1.min().double_value(&[]) > 5.0);
    assert_refused(load(json!({"type": "subspaces", "count": 10_000_000})), &["limit"]);
}
