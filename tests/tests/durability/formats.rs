//! Run folders that released versions wrote. They are never regenerated: every later release must open them.

use std::fs;

use ganzoo_tests::{Sandbox, root};
use walkdir::WalkDir;

fn copy_of(format: &str) -> Sandbox {
    let (sandbox, source) = (Sandbox::default(), root().join("tests/formats").join(format));
    for entry in WalkDir::new(&source).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        sandbox.write(entry.path().strip_prefix(&source).unwrap().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

#[track_caller]
fn assert_same_numbers(found: &str, expected: &str) {
    let numbers = |text: &str| text.split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect::<Vec<f64>>();
    let (found, expected) = (numbers(found), numbers(expected));
    assert!(!expected.is_empty() && found.len() == expected.len());
    assert!(
        found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 1e-4 * (1.0 + b.abs())),
        "{found:?} {expected:?}"
    );
}

#[test]
fn format_1_samples_predicts_reports_and_resumes() {
    let sandbox = copy_of("1");
    sandbox.run("sample run -n 8 --out now.csv").ok();
    // The release that wrote the fixture left the class out.
    let now = sandbox.read("now.csv");
    let without_classes = String::from_iter(now.lines().map(|line| format!("{}\n", line.rsplit_once(',').unwrap().0)));
    assert_same_numbers(&without_classes, &sandbox.read("samples.csv"));
    sandbox.run("predict run samples.csv --out classes.csv").ok();
    assert_same_numbers(&sandbox.read("classes.csv"), &sandbox.read("predictions.csv"));

    let lines = sandbox.read("run/metrics.jsonl");
    sandbox.run("report run").ok();
    sandbox.run("resume run --set train.steps=30").ok();
    assert_eq!(sandbox.json("run/summary.json")["step"], 30);
    assert!(sandbox.read("run/metrics.jsonl").starts_with(&lines));
}

#[test]
fn a_comparison_of_format_1_reports_and_takes_more_seeds() {
    let sandbox = copy_of("1");
    let table = sandbox.run("report comparison").ok();
    assert!(table.contains("Best KID") && table.contains("tuned over 2 settings"), "{table}");
    assert!(sandbox.read("comparison/summary.md").contains("kid subset size 25."));

    let outcome = sandbox.run("compare comparison.yaml --out comparison --set compare.seeds=2");
    assert!(outcome.stderr.contains("training 1 of 2 runs") && outcome.stdout.contains("2/2"), "{outcome:?}");
    // Only the new run has this score, which would otherwise pass for the mean of both.
    assert!(sandbox.read("comparison/summary.csv").contains("base,mode_error,1,1,,"));
    sandbox.run("compare comparison.yaml --out comparison --set compare.rank_by=null").fails(2, &["no `mode_error`"]);
}

#[test]
fn the_unlabelled_terms_of_format_1_become_regularizers() {
    let sandbox = copy_of("1-terms");
    sandbox.run("predict comparison/runs/base/seed-0 samples.csv --out classes.csv").ok();
    assert_same_numbers(&sandbox.read("classes.csv"), &sandbox.read("predictions.csv"));
    sandbox.run("sample comparison/runs/base/seed-0 -n 8 --out now.csv").ok();
    assert_same_numbers(&sandbox.read("now.csv"), &sandbox.read("samples.csv"));

    // The spec that the release took still names the same runs.
    let outcome = sandbox.run("compare comparison.yaml --out comparison --set compare.seeds=2");
    assert!(outcome.stderr.contains("training 1 of 2 runs") && outcome.stdout.contains("2/2"), "{outcome:?}");

    sandbox.run("resume comparison/runs/base/seed-0 --set train.steps=30").ok();
    let spec: serde_json::Value =
        serde_saphyr::from_str(&sandbox.read("comparison/runs/base/seed-0/spec.yaml")).unwrap();
    let terms = serde_json::json!([
        {"type": "iic", "weight": 0.5, "every": 1},
        {"type": "fixmatch", "weight": 2.0, "start": 4, "confidence": 0.3, "every": 1},
    ]);
    assert_eq!(spec["regularizers"], terms);
    let log = sandbox.read("comparison/runs/base/seed-0/metrics.jsonl");
    assert!(["critic/agreement", "critic/consistency"].iter().all(|term| log.lines().last().unwrap().contains(term)));
}
