//! Several data sets in one comparison, and what ranks and tunes each.

use ganzoo_tests::Sandbox;
use serde_json::Value;

use crate::fixture::{column, resolved, write_photos};

const SPEC: &str = "
generator: {type: mlp, hidden: [8]}
critic: {type: mlp, hidden: [8]}
train: {steps: 8, batch: 8}
eval: {every: 100%, samples: 50}
device: cpu
compare:
  seeds: 3
  control: plain
  datasets:
    ring: {data: {type: ring, count: 200}}
    photos: {data: {type: npy, path: photos.npy}, eval.features: pixels, train.steps: 4}
  variants:
    plain: {objective: fisher}
    penalised: {objective: standard, regularizers: [r1]}
  tune:
    seeds: 1
    grid: {sampler.lr: [1e-4, 1e-1], regularizers.r1.gamma: [0.1, 10]}
";

fn each<'a>(plan: &'a Value, key: &str) -> Vec<&'a Value> {
    plan["variants"].as_array().unwrap().iter().map(|variant| &variant[key]).collect()
}

#[test]
fn variants_cross_with_data_sets_and_each_is_tuned_by_its_own_score() {
    let sandbox = Sandbox::with_spec(SPEC);
    write_photos(&sandbox);
    let printed = sandbox.run("compare spec.yaml --out out").ok();
    let plan = sandbox.json("out/plan.json");
    assert_eq!(each(&plan, "name"), ["ring + plain", "ring + penalised", "photos + plain", "photos + penalised"]);
    assert_eq!(each(&plan, "rank_by"), ["mode_error", "mode_error", "fid", "fid"]);
    assert_eq!(each(&plan, "tune_by"), each(&plan, "rank_by"));

    for variant in plan["variants"].as_array().unwrap() {
        let [folder, by] = ["folder", "tune_by"].map(|key| variant[key].as_str().unwrap());
        let candidates = variant["candidates"].as_array().unwrap();
        assert_eq!(candidates.len(), if variant["method"] == "plain" { 2 } else { 4 });
        let score = |candidate: &Value| {
            let summary =
                format!("out/tuning/{folder}/{}/seed-1000000/summary.json", candidate["folder"].as_str().unwrap());
            sandbox.json(&summary)["scores"][by].as_f64().unwrap()
        };
        let best = &candidates.iter().min_by(|a, b| score(a).total_cmp(&score(b))).unwrap()["spec"];
        assert_eq!(
            serde_saphyr::from_str::<Value>(&sandbox.read(&format!("out/runs/{folder}/seed-0/spec.yaml"))).unwrap(),
            *best
        );
    }

    for part in ["2 variants × 2 data sets × 3 seeds", "2 to 4 settings", "All data sets", "Mean rank", "real data"] {
        assert!(printed.contains(part), "`{part}` is not in:\n{printed}");
    }
    assert!(!printed.contains("ranked apart") && !printed.contains("not equal"), "{printed}");
    assert_eq!(column(&sandbox, "out/summary.csv", "verdict").iter().filter(|it| *it == "control").count(), 2);
    let latex = sandbox.read("out/summary.tex");
    assert_eq!((latex.matches(r"\caption").count(), latex.matches(r"; 2 variants $\times$ 3 seeds").count()), (3, 2));
}

#[test]
fn named_variants_cross_with_the_grids_data() {
    let names = |compare: &str| -> Vec<String> {
        let sandbox = Sandbox::with_spec(&format!("data: ring\ncompare: {compare}"));
        resolved(&sandbox).into_iter().map(|(name, spec)| format!("{name} on {}", spec.data.name())).collect()
    };
    assert_eq!(
        names("{grid: {data: [ring, grid]}, variants: {a: {}, b: {data: clusters}}}"),
        ["ring + a on ring", "grid + a on grid", "b on clusters"]
    );
    assert_eq!(
        names("{grid: {objective: hinge, data: [ring, grid]}, variants: {a: {}}}"),
        ["hinge + ring on ring", "hinge + grid on grid", "ring + a on ring", "grid + a on grid"]
    );
}

#[test]
fn a_conditional_generator_is_ranked_by_its_samples_and_a_classifier_by_its_error() {
    for (labels, score) in [("{conditional: true}", "mode_error"), ("{count: 16}", "error")] {
        let spec = crate::fixture::tiny("  seeds: 1\n  grid: {objective: [fisher, hinge]}");
        let sandbox = Sandbox::with_spec(&format!("labels: {labels}\n{spec}"));
        sandbox.run("compare spec.yaml --out out").ok();
        assert_eq!(column(&sandbox, "out/summary.csv", "metric")[0], score);
    }
}
