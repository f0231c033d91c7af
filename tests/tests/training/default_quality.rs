//! What the two papers claim of mixtures, at the defaults. The limits leave room for another processor's rounding.

use ganzoo_tests::Sandbox;
use serde_json::Value;

fn scores(method: &str) -> Value {
    let eval = "eval: {every: 100%, metrics: [modes, precision, coverage]}";
    let sandbox = Sandbox::with_spec(&format!("data: clusters\n{method}\n{eval}"));
    sandbox.run("train spec.yaml --out run").ok();
    sandbox.json("run/summary.json")["scores"].take()
}

#[test]
fn fisher_gan_balances_its_modes_and_stays_on_them() {
    let found = scores("objective: fisher");
    assert!(found["reverse_kl"].as_f64().unwrap() < 0.05 && found["high_quality"].as_f64() > Some(0.85), "{found}");
}

#[test]
fn bayesian_gan_fills_its_clusters() {
    let found = scores("objective: standard\nsampler: sghmc");
    assert!(["precision", "coverage"].iter().all(|score| found[score].as_f64() > Some(0.85)), "{found}");
}
