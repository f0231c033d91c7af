//! Sends every case to one Python process, since importing PyTorch takes longer than all of them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ganzoo_core::tch::Tensor;
use ganzoo_core::tensor_file::load_tensors;
use ganzoo_core::tensor_file::save_tensors;
use ganzoo_tests::{Outcome, Sandbox, python, root};
use serde_json::Value;

use crate::optimizers;
use crate::relative_error;
use crate::updates;

const TOLERANCE: f64 = 1e-5;
/// Rounding adds up over a pretrained network's many wide layers.
const PRETRAINED_TOLERANCE: f64 = 1e-4;

pub struct Case {
    /// The test that reports it.
    pub group: &'static str,
    pub name: String,
    pub settings: Value,
    pub inputs: BTreeMap<String, Tensor>,
    /// What ganzoo made of the inputs.
    pub found: BTreeMap<String, Tensor>,
}

/// Each result's group, description and error.
static ERRORS: LazyLock<Vec<(&str, String, f64)>> = LazyLock::new(|| {
    let cases: Vec<Case> = updates::cases().chain(optimizers::cases()).collect();
    let inputs = cases.iter().enumerate().flat_map(|(index, case)| {
        case.inputs.iter().map(move |(name, tensor)| (format!("{index}/{name}"), tensor.shallow_clone()))
    });
    let settings = cases.iter().enumerate().map(|(index, case)| (index.to_string(), case.settings.to_string()));
    let sandbox = Sandbox::default();
    let [question, answer] = ["question", "answer"].map(|name| sandbox.path(name));
    save_tensors(&question, &inputs.collect(), settings.collect()).unwrap();
    Outcome::of(python().arg(root().join("tests/tests/reference/answer.py")).args([&question, &answer])).ok();

    let (mut expected, _) = load_tensors(&answer).unwrap();
    let mut errors = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        for (name, found) in &case.found {
            let expected = expected.remove(&format!("{index}/{name}")).expect(name);
            errors.push((case.group, format!("{name} of {}", case.name), relative_error(found, &expected)));
        }
    }
    assert!(expected.is_empty(), "ganzoo has no {:?}", expected.keys());
    errors
});

/// Asserts that every result of a group of cases agrees with PyTorch's, which is computed in f64.
#[track_caller]
pub fn agrees(group: &str) {
    let own: Vec<_> = ERRORS.iter().filter(|(own, ..)| *own == group).collect();
    assert!(!own.is_empty(), "no case is in `{group}`");
    let tolerance = if group == "projected" { PRETRAINED_TOLERANCE } else { TOLERANCE };
    let apart = own.iter().filter(|(.., error)| error.is_nan() || *error > tolerance);
    let apart: Vec<String> = apart.map(|(_, what, error)| format!("{error:.1e} in {what}")).collect();
    assert!(
        apart.is_empty(),
        "{} of {} results differ:\n{}",
        apart.len(),
        own.len(),
        apart[..apart.len().min(5)].join("\n")
    );
}
