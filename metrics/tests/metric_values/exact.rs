//! Inputs whose scores are known.

use std::f64::consts::LN_2;
use std::sync::Arc;

use ganzoo_core::data::{Dataset, Modes};
use ganzoo_core::eval::Direction;
use ganzoo_core::tch::{Device, Tensor};
use ganzoo_engine::evaluator::Evaluator;
use ganzoo_engine::evaluator::check;
use ganzoo_engine::evaluator::directions;

use crate::assert_close;
use crate::normal;
use crate::score;
use crate::spec;
use crate::try_score;

const ALL: &str = "fid, kid, precision, recall, density, coverage, swd, mmd, js";

/// Modes at 0, 10 and 20 on the first axis, each of radius 1.
struct Line;

impl Modes for Line {
    fn shares(&self) -> Vec<f64> {
        vec![0.5, 0.3, 0.2]
    }

    fn nearest(&self, samples: &Tensor) -> (Tensor, Tensor) {
        let (distance, mode) =
            (samples.narrow(1, 0, 1) - Tensor::from_slice(&[0.0, 10.0, 20.0])).abs().min_dim(1, false);
        (mode, distance)
    }
}

fn line() -> Dataset {
    Dataset { modes: Some(Arc::new(Line)), ..Dataset::new(normal(0, 50, 2)) }
}

/// So many samples at each place.
fn piles(piles: &[(usize, f64)]) -> Tensor {
    let numbers: Vec<f64> = piles.iter().flat_map(|&(count, place)| [place, 0.0].repeat(count)).collect();
    Tensor::from_slice(&numbers).view([-1, 2])
}

#[test]
fn modes_follow_the_published_protocol() {
    let scores = try_score("modes, js", &line(), &piles(&[(71, 0.5), (6, 10.0), (3, 21.0), (20, 14.0)])).unwrap();
    assert_eq!((scores["modes"], scores["fair_modes"], scores["high_quality"]), (3.0, 2.0, 0.8));
    let kl = [(71.0, 0.5), (6.0, 0.3), (3.0, 0.2)].map(|(hits, share)| hits / 80.0 * f64::ln(hits / 80.0 / share));
    assert_close("reverse_kl", scores["reverse_kl"], kl.iter().sum(), 1e-12);
    assert_close("mode_distance", scores["mode_distance"], (35.5 + 3.0 + 80.0) / 100.0, 1e-12);

    let lost = try_score("modes", &line(), &piles(&[(10, 5.0)])).unwrap();
    assert_eq!((lost["modes"], lost["high_quality"], lost["reverse_kl"]), (0.0, 0.0, -f64::ln(0.2)));
}

#[test]
fn the_spread_within_modes_is_that_of_their_narrowest_direction() {
    let centres = piles(&[(3000, 0.0), (3000, 10.0), (3000, 20.0)]);
    let data = Dataset { modes: Some(Arc::new(Line)), ..Dataset::new(&centres + normal(1, 9000, 2) * 0.2) };
    let spread = |shape: [[f64; 2]; 2]| {
        let offsets = normal(0, 9000, 2).matmul(&Tensor::from_slice2(&shape)) * 0.2;
        try_score("modes", &data, &(&centres + offsets)).unwrap()["mode_spread"]
    };
    assert_close("real modes", spread([[1.0, 0.0], [0.0, 1.0]]), 1.0, 0.04);
    assert_close("half as wide", spread([[0.5, 0.0], [0.0, 0.5]]), 0.5, 0.03);
    assert_close("a slanted sliver", spread([[0.6, 0.8], [-0.08, 0.06]]), 0.1, 0.01);
    assert_close("points", spread([[0.0; 2]; 2]), 0.0, 1e-9);
}

#[test]
fn sliced_wasserstein_is_exact_on_a_line_with_unequal_counts() {
    let column = |numbers: &[f64]| Tensor::from_slice(numbers).view([-1, 1]);
    // The quantiles differ by 1 for a third of the way, then by 2 and 4 for a sixth each, then by 3.
    let exact = f64::sqrt(1.0 / 3.0 + 4.0 / 6.0 + 16.0 / 6.0 + 9.0 / 3.0);
    assert_close("swd", score("swd", &column(&[6.0, 0.0]), &column(&[2.0, 9.0, 1.0]))["swd"], exact, 1e-12);
}

#[test]
fn a_shift_has_known_distances() {
    let real = normal(0, 500, 4);
    let scores = score("fid, {type: swd, directions: 4096}", &real, &(&real + 1.5));
    assert_close("fid", scores["fid"], 9.0, 1e-9);
    assert_close("swd", scores["swd"], 1.5, 0.04);
}

#[test]
fn jensen_shannon_matches_an_integral_over_the_smoothed_gaussians() {
    let (count, shift) = (10_000, 2.0);
    let real = normal(0, count, 2);
    let fake = normal(1, count, 2) + Tensor::from_slice(&[shift, 0.0]);
    let variance = 1.0 + (count as f64).powf(-1.0 / 3.0);
    let density = |x: f64| (-x * x / (2.0 * variance)).exp() / (std::f64::consts::TAU * variance).sqrt();
    let terms = (-1000..1000).map(|step| f64::from(step) / 100.0).map(|x| (density(x), density(x - shift)));
    let exact: f64 = terms.map(|(p, q)| p * (2.0 * p / (p + q)).ln() / 100.0).sum();
    assert_close("js", score("js", &real, &fake)["js"], exact, 0.01);
    assert_close("js", score("js", &real, &(fake + 1e6))["js"], LN_2, 1e-6);
}

#[test]
fn fid_is_finite_and_exact_with_fewer_samples_than_features() {
    let real = normal(0, 500, 2048);
    // Doubling about the mean leaves the trace of the covariance.
    let fake = &real * 2.0 - real.mean_dim(0, true, None);
    let trace = real.var_dim(0, true, false).sum(None).double_value(&[]);
    assert_close("fid", score("fid", &real, &fake)["fid"], trace, 1e-4);
}

#[test]
fn identical_fakes_score_badly_but_finitely() {
    let real = normal(0, 300, 16);
    let fake = real.narrow(0, 0, 1).repeat([10_000, 1]);
    let exact =
        (real.get(0) - real.mean_dim(0, false, None)).square().sum(None) + real.var_dim(0, true, false).sum(None);
    assert_close("fid", score("fid", &real, &fake)["fid"], exact.double_value(&[]), 1e-6);

    let scores = score(ALL, &real, &fake.narrow(0, 0, 200));
    assert_eq!((scores["precision"], scores["recall"]), (1.0, 0.0));
}

#[test]
fn a_set_is_at_no_distance_from_itself() {
    for set in [normal(0, 1100, 8), normal(1, 40, 300) + 1e4, normal(2, 50, 3) * 1e-8] {
        let scores = score("fid, precision, recall, density, coverage, swd, js", &set, &set);
        for name in ["fid", "swd", "js"] {
            assert!((0.0..1e-9).contains(&scores[name]), "{scores:?}");
        }
        for name in ["precision", "recall", "density", "coverage"] {
            assert_close(name, scores[name], 1.0, 1e-12);
        }
    }
}

#[test]
fn kid_on_few_samples_keeps_its_sign_and_has_a_spread() {
    let real = normal(0, 876, 8);
    let each: Vec<_> = (1..=8).map(|seed| score("kid", &real, &normal(seed, 876, 8))).collect();
    assert!(each.iter().all(|scores| scores["kid_std"] > 0.0 && scores["kid"].abs() < 3.0 * scores["kid_std"]));
    assert!(each.iter().any(|scores| scores["kid"] < 0.0));
}

#[test]
fn constant_data_scores_without_a_nan() {
    let constant = normal(0, 30, 3) * 0.0;
    assert_eq!(score(ALL, &constant, &constant)["fid"], 0.0);
    assert!(score(ALL, &constant, &normal(1, 30, 3))["fid"] > 1.0);
}

#[test]
fn real_samples_are_chosen_from_the_whole_set() {
    let sorted = Dataset::new(piles(&[(5000, 0.0), (5000, 10.0)]));
    let evaluator = Evaluator::new(&spec("metrics: [fid], real_samples: 1000"), &sorted, Device::Cpu).unwrap();
    assert_eq!(evaluator.protocol()["real_samples"], 1000);
    assert!(evaluator.score(&sorted.train.samples).unwrap()["fid"] < 0.3);
}

#[test]
fn what_cannot_be_scored_is_refused_with_the_reason() {
    let vectors = Dataset::new(normal(0, 5, 2));
    for (keys, reason) in [
        ("metrics: [modes]", "built-in mixture"),
        ("metrics: [recall]", "more than 5 samples"),
        ("metrics: [fid, fid]", "listed twice"),
        ("metrics: [fid], split: held-out", "holds none out"),
        ("metrics: [fid], features: inception", "it takes images"),
        ("metrics: [class-match]", "images with classes"),
        ("metrics: [is], samples: 12", "at least 20"),
    ] {
        let message = format!("{:#}", check(&spec(keys), &vectors).unwrap_err());
        assert!(message.contains(reason), "{keys}: {message}");
    }
    for (fake, reason) in
        [(normal(0, 5, 3), "vectors of 3"), (normal(0, 5, 2).log(), "NaN"), (normal(0, 5, 2) * 1e200, "too large")]
    {
        let message = format!("{:#}", try_score("fid", &vectors, &fake).unwrap_err());
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn no_metrics_means_no_work_and_spreads_are_not_ranked() {
    let images = Dataset::new(Tensor::from_slice(&[0_u8; 128]).view([2, 8, 8, 1]));
    let evaluator = Evaluator::new(&spec(""), &images, Device::Cpu).unwrap();
    assert!(evaluator.score(&images.train.samples).unwrap().is_empty());
    let expected = [("is".into(), Direction::Higher), ("kid".into(), Direction::Lower)];
    assert_eq!(directions(&spec("metrics: [kid, is]")), expected.into());
}
