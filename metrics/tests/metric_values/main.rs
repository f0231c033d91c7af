//! The metrics and feature networks, against independent implementations and exact values.

mod copies;
mod exact;
mod networks;
mod packages;
mod properties;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use ganzoo_core::anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_engine::evaluator::Evaluator;
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::EvalSpec;
use ganzoo_metrics as _;

type Scores = BTreeMap<String, f64>;

/// The `eval` block with these keys.
fn spec(keys: &str) -> EvalSpec {
    // Tests already run side by side.
    ganzoo_core::threads::use_threads(1);
    Draft::parse(&format!("eval: {{{keys}}}"), "test", Path::new("")).unwrap().block("eval").unwrap()
}

fn try_score(metrics: &str, real: &Dataset, fake: &Tensor) -> Result<Scores> {
    let spec = spec(&format!("metrics: [{metrics}], samples: {}", fake.size()[0]));
    Evaluator::new(&spec, real, Device::Cpu)?.score(fake)
}

fn score(metrics: &str, real: &Tensor, fake: &Tensor) -> Scores {
    try_score(metrics, &Dataset::new(real.shallow_clone()), fake).unwrap()
}

/// Unit Gaussians, as f64.
fn normal(seed: u64, count: i64, width: i64) -> Tensor {
    stream(seed, "test", Device::Cpu).normal(&[count, width]).to_kind(Kind::Double)
}

#[track_caller]
fn assert_close(name: &str, found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{name} is {found}, and should be {expected} ± {tolerance}");
}

/// Runs a script beside this file, and gives what it prints.
fn python(script: &str, arguments: &[&Path]) -> Vec<u8> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/metric_values").join(script);
    let python = std::env::var("GANZOO_PYTHON").expect("`make setup` sets GANZOO_PYTHON");
    let output = Command::new(python).arg(script).args(arguments).env("OMP_NUM_THREADS", "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
