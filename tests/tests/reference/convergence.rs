//! R̂ and the effective sample size, against ArviZ and an autoregressive chain.

use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_core::units::numbers;
use ganzoo_records::convergence::{Chains, Convergence, effective_size, r_hat};
use ganzoo_tests::{Outcome, Sandbox, python, root};

/// Stationary chains of unit variance, whose neighbouring draws have this correlation.
fn autoregressive(chains: u64, draws: i64, correlation: f64) -> Chains {
    let chain = |seed| {
        let mut chain = numbers(&stream(seed, &format!("{draws} at {correlation}"), Device::Cpu).normal(&[draws]));
        for index in 1..chain.len() {
            chain[index] = correlation * chain[index - 1] + (1.0 - correlation * correlation).sqrt() * chain[index];
        }
        chain
    };
    (0..chains).map(chain).collect()
}

/// `change` is given the chain's index, the share of it that has passed, and the draw.
fn changed(chains: &Chains, change: fn(f64, f64, f64) -> f64) -> Chains {
    let each = |(index, chain): (usize, &Vec<f64>)| {
        chain.iter().enumerate().map(|(at, &draw)| change(index as f64, at as f64 / chain.len() as f64, draw)).collect()
    };
    chains.iter().enumerate().map(each).collect()
}

const FAULTS: [fn(f64, f64, f64) -> f64; 3] =
    [|chain, _, draw| draw + chain, |chain, _, draw| draw * 3f64.powf(chain), |_, share, draw| draw + 4.0 * share];

#[test]
fn both_agree_with_arviz() {
    let shapes = [(2, 10), (4, 11), (10, 20), (3, 101), (4, 1000)].into_iter();
    let plain = shapes.flat_map(|(chains, draws)| [-0.6, 0.0, 0.5, 0.95].map(|it| autoregressive(chains, draws, it)));
    let with_ties_or_tails: [fn(f64, f64, f64) -> f64; 2] = [|_, _, draw| draw.round(), |_, _, draw| 1.0 / draw];
    let changes = [&FAULTS[..], &with_ties_or_tails].concat();
    let cases: Vec<Chains> = plain
        .flat_map(|chains| Vec::from_iter(changes.iter().map(|&it| changed(&chains, it)).chain([chains.clone()])))
        .collect();
    let sandbox = Sandbox::default();
    sandbox.write("cases.json", serde_json::to_string(&cases).unwrap());
    let script = root().join("tests/tests/reference/convergence.py");
    let printed = Outcome::of(python().arg(script).arg(sandbox.path("cases.json"))).ok();
    let expected: Vec<[f64; 2]> = serde_json::from_str(&printed).unwrap();
    assert_eq!(expected.len(), cases.len());
    for (index, (chains, expected)) in cases.iter().zip(expected).enumerate() {
        let found = [r_hat(chains), effective_size(chains)];
        assert!((0..2).all(|it| (found[it] / expected[it] - 1.0).abs() < 1e-6), "{index}: {found:?}, {expected:?}");
    }
}

#[test]
fn an_autoregressive_chain_has_its_exact_effective_size() {
    for correlation in [-0.3, 0.0, 0.5, 0.8] {
        let chains = autoregressive(4, 50_000, correlation);
        let exact = 200_000.0 * (1.0 - correlation) / (1.0 + correlation);
        assert!((effective_size(&chains) / exact - 1.0).abs() < 0.05, "{} for {exact}", effective_size(&chains));
        assert!(r_hat(&chains) < 1.001);
    }
}

#[test]
fn chains_that_differ_in_place_or_width_or_that_drift_have_not_converged() {
    let good = autoregressive(4, 1000, 0.3);
    let reading = |chains: Chains| Convergence::of("", &[chains]).map(|it| it.reading());
    for fault in FAULTS {
        assert!(reading(changed(&good, fault)).unwrap().starts_with("not converged"));
    }
    assert!(reading(changed(&good, |chain, _, _| chain)).unwrap().starts_with("not converged"));
    assert_eq!([changed(&good, |_, _, _| 1.0), autoregressive(4, 9, 0.0)].map(reading), [None; 2]);
    assert_eq!(reading(good), Some("converged"));
}
