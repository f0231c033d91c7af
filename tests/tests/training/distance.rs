//! `ganzoo distance`, on Gaussians whose distances are known.

use ganzoo_data::write_npy;
use ganzoo_tests::Sandbox;
use serde_json::Value;

use crate::fixtures::normal;

/// Between unit Gaussians that are 2 apart.
const CHI_SQUARED: f64 = 1.48378;
const SMALL: &str = "--set critic.hidden=[16,16] --set train.batch=256 --json";

fn gaussians(count: i64, shift: f64) -> Sandbox {
    let sandbox = Sandbox::default();
    write_npy(&sandbox.path("a.npy"), &(normal(&[count, 1], 0) * 5.0)).unwrap();
    write_npy(&sandbox.path("b.npy"), &((normal(&[count, 1], 1) + shift) * 5.0)).unwrap();
    sandbox
}

fn measure(sandbox: &Sandbox, flags: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("distance a.npy b.npy {SMALL} {flags}")).ok()).unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, share: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < share, "{found} is not {expected}");
}

#[test]
fn fisher_reaches_its_fixed_point_and_the_exact_distance() {
    let found = measure(&gaussians(200_000, 2.0), "--set objective.rho=0.01 --set train.steps=3000");
    assert_near(&found["distance"], CHI_SQUARED, 0.01);
    assert_near(&found["logs"]["critic/omega"], 1.0, 0.02);
    assert_near(&found["logs"]["critic/lambda"], CHI_SQUARED / 2.0, 0.02);
    let [low, high] = [0, 1].map(|end| found["interval"][end].as_f64().unwrap());
    assert!((0.005..0.02).contains(&(high - low)) && (low + high - 2.0 * CHI_SQUARED).abs() < 0.03, "{found}");
}

#[test]
fn the_interval_covers_zero_for_one_distribution() {
    let found = measure(&gaussians(2000, 0.0), "--set train.steps=200");
    assert_eq!(found["interval"][0], 0.0);
    assert!((0.0..0.2).contains(&found["interval"][1].as_f64().unwrap()), "{found}");
}

#[test]
fn a_wasserstein_distance_is_in_the_datas_units() {
    let sandbox = gaussians(20_000, 2.0);
    assert_near(&measure(&sandbox, "--objective wgan-gp --set train.steps=400")["distance"], 10.0, 0.1);
    sandbox.run("distance a.npy b.npy --objective hinge").fails(2, &["not a distance"]);
}

#[test]
fn f_gan_recovers_the_divergences_between_gaussians() {
    let shift: f64 = 0.8;
    let (sandbox, square) = (gaussians(400_000, shift), shift * shift);
    // The last two are from numerical integration, and from the normal distribution's table.
    let known = [
        ("kl", square / 2.0),
        ("reverse-kl", square / 2.0),
        ("pearson", square.exp() - 1.0),
        ("hellinger", 2.0 * (1.0 - (-square / 8.0).exp())),
        ("jensen-shannon", 0.14836),
        ("total-variation", 0.310_843),
    ];
    for (name, exact) in known {
        let flags = format!("--objective f-gan --set objective.divergence={name}");
        assert_near(&measure(&sandbox, &flags)["distance"], exact, 0.03);
    }
}
