//! Comparison folders with chosen scores, which need no training.

use std::collections::BTreeMap;

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_engine::spec::Spec;
use ganzoo_records::Line;
use ganzoo_records::Status;
use ganzoo_records::Summary;
use ganzoo_records::plan::{Candidate, Plan, Variant};
use ganzoo_tests::Sandbox;
use serde_json::json;

/// A comparison that is ranked by `score`, where lower is better. A run whose score is NaN has diverged.
/// Halfway through, each run scored 1 less than at its end.
pub fn scored(score: &str, variants: &[(&str, &[f64])], edit: impl Fn(&str, &mut Summary)) -> Sandbox {
    let sandbox = Sandbox::default();
    let mut plan = Plan { format: 1, seeds: (0..variants[0].1.len() as u64).collect(), ..Plan::default() };
    for (index, (name, values)) in variants.iter().enumerate() {
        let candidate = Candidate { spec: json!({"train": {"steps": 10}, "rate": index}), ..Candidate::default() };
        let variant = Variant {
            name: (*name).into(),
            method: (*name).into(),
            folder: index.to_string(),
            modes: Some(8),
            candidates: vec![candidate],
            ..Variant::default()
        };
        for (seed, &value) in (0..).zip(*values) {
            let scores = |value| BTreeMap::from([(score.to_owned(), value)]);
            let mut summary = Summary {
                format: 1,
                status: if value.is_nan() { Status::Diverged } else { Status::Ok },
                step: 10,
                steps: 10,
                protocol: json!({"samples": 100}),
                directions: [(score.into(), "lower".into())].into(),
                scores: scores(value),
                ..Summary::default()
            };
            edit(name, &mut summary);
            let lines = [(5, value - 1.0), (10, value)]
                .map(|(step, value)| json!(Line { step, eval: scores(value), ..Line::default() }).to_string() + "\n");
            let folder = variant.run_folder(seed).display().to_string();
            sandbox.write(&format!("{folder}/summary.json"), json!(summary).to_string());
            sandbox.write(&format!("{folder}/metrics.jsonl"), lines.concat());
        }
        plan.variants.push(variant);
    }
    sandbox.write("plan.json", json!(plan).to_string());
    sandbox
}

/// Writes the reports, and gives the terminal's table.
pub fn report(sandbox: &Sandbox) -> String {
    ganzoo_report::write_comparison(&sandbox.path("")).unwrap()
}

/// The cells under a heading of a CSV file.
pub fn column(sandbox: &Sandbox, file: &str, heading: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(sandbox.path(file)).unwrap();
    reader.deserialize().map(|row: Result<BTreeMap<String, String>, _>| row.unwrap()[heading].clone()).collect()
}

/// A spec that trains in a moment, with this `compare` block.
pub fn tiny(compare: &str) -> String {
    format!(
        "data: {{type: ring, count: 200}}
generator: {{hidden: [8]}}
critic: {{hidden: [8]}}
train: {{steps: 12, batch: 8, checkpoint_every: 12}}
eval: {{every: 6, samples: 50, metrics: [modes, {{type: swd, directions: 4}}]}}
device: cpu
compare:
{compare}"
    )
}

/// Each variant's name and resolved spec, as `ganzoo check` prints them.
pub fn resolved(sandbox: &Sandbox) -> Vec<(String, Spec)> {
    let printed = sandbox.run("check spec.yaml").ok();
    let documents = printed.split("--- # ").skip(1).map(|document| document.split_once('\n').unwrap());
    documents.map(|(name, yaml)| (name.into(), serde_saphyr::from_str(yaml).unwrap())).collect()
}

/// Writes `photos.npy`: 24 colour images of 8 × 8.
pub fn write_photos(sandbox: &Sandbox) {
    let pixels = stream(0, "photos", Device::Cpu).uniform(&[24, 8, 8, 3]) * 255.0;
    ganzoo_data::write_npy(&sandbox.path("photos.npy"), &pixels.to_kind(Kind::Uint8)).unwrap();
}
