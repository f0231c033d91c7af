//! Comparisons that really train.

use std::fs;

use ganzoo_tests::Sandbox;
use serde_json::{Value, json};

use crate::fixture::{column, tiny};

fn modified(sandbox: &Sandbox, name: &str) -> std::time::SystemTime {
    fs::metadata(sandbox.path(name)).unwrap().modified().unwrap()
}

fn spec(plan: &Value, variant: usize) -> &Value {
    &plan["variants"][variant]["candidates"][0]["spec"]
}

#[test]
fn every_variant_and_seed_is_run_and_a_diverged_one_stops_no_other() {
    let sandbox = Sandbox::with_spec(&tiny(
        "  seeds: 2
  grid: {sampler.lr: 0.01, objective: [standard, fisher], sampler: [adam, sghmc]}
  variants:
    ../x: {objective: least-squares, sampler: {type: sgd, lr: 1e30}}",
    ));
    let table = sandbox.run("compare spec.yaml --out out --jobs 2 --set seed=7").ok();
    assert!(table.contains("5 variants × 2 seeds") && table.contains("0/2, 2 diverged"), "{table}");
    assert_eq!(column(&sandbox, "out/results.csv", "status"), [vec!["ok"; 8], vec!["diverged"; 2]].concat());
    assert_eq!(column(&sandbox, "out/results.csv", "seed"), ["7", "8"].repeat(5));
    assert_eq!(spec(&sandbox.json("out/plan.json"), 3)["sampler"]["lr"], 0.01);
    let folders = column(&sandbox, "out/results.csv", "folder");
    assert!(folders.iter().all(|folder| folder.split('/').count() == 3 && !folder.contains("..")), "{folders:?}");
    assert!(!sandbox.path("x").exists() && !sandbox.path("out/x").exists());

    // A run alone, and evaluated more often, has the same weights.
    let alone = "--set compare=null --set objective=fisher --set sampler=sghmc --set sampler.lr=0.01 --set seed=8";
    sandbox.run(&format!("train spec.yaml --out alone {alone} --set eval.every=1")).ok();
    assert!(sandbox.state("alone") == sandbox.state(&format!("out/{}", folders[7])));

    let page = sandbox.read("out/report.html");
    fs::remove_file(sandbox.path("out/report.html")).unwrap();
    assert_eq!(sandbox.run("report out").ok(), table);
    assert!(sandbox.read("out/report.html") == page);
}

#[test]
fn samples_that_overflow_count_as_a_diverged_run() {
    // One step leaves finite weights, whose samples are not.
    let spec = tiny("  seeds: 1\n  variants: {a: {objective: least-squares, sampler: {type: sgd, lr: 1e30}}}");
    let sandbox = Sandbox::with_spec(&spec);
    let table = sandbox.run("compare spec.yaml --out out --set train.steps=1").ok();
    assert!(table.contains("1 diverged") && table.contains("the generated samples hold"), "{table}");
}

#[test]
fn a_rerun_does_what_is_missing_and_never_mixes_in_other_settings() {
    let sandbox = Sandbox::with_spec(&tiny("  seeds: 1\n  variants: {a: {}, b: {objective: hinge}}"));
    let compare = |more: &str| sandbox.run(&format!("compare spec.yaml --set compare.seeds=2 {more}"));
    let stamps = || ["a", "b"].map(|name| modified(&sandbox, &format!("runs/spec/runs/{name}/seed-0/summary.json")));
    sandbox.run("compare spec.yaml").ok();
    let first = stamps();
    assert!(compare("--jobs 1").stderr.contains("training 2 of 4 runs"));
    assert_eq!(stamps(), first);

    let plan = sandbox.read("runs/spec/plan.json");
    let change = "--set compare.variants.b.train.batch=9";
    let refusal = compare(change).fails(2, &["b: changed train.batch", "--redo-changed"]);
    assert!(!refusal.contains("a: ") && sandbox.read("runs/spec/plan.json") == plan);

    compare(&format!("{change} --redo-changed")).ok();
    assert!(stamps()[0] == first[0] && stamps()[1] != first[1]);
    assert_eq!(modified(&sandbox, "runs/spec/replaced/1/runs/b/seed-0/summary.json"), first[1]);
    compare(&format!("{change} --redo a")).ok();
    assert!(stamps()[0] != first[0]);
    assert!(sandbox.state("runs/spec/runs/a/seed-0") == sandbox.state("runs/spec/replaced/2/runs/a/seed-0"));
}

#[test]
fn changed_data_under_the_same_name_is_refused() {
    let spec =
        tiny("  seeds: 1").replace("{type: ring, count: 200}", "{type: table, path: t.csv}").replace("modes, ", "");
    let sandbox = Sandbox::with_spec(&spec);
    let table = |scale: u32| (0..20).fold("x,y\n".to_owned(), |text, at| text + &format!("{at},{}\n", at * at * scale));
    sandbox.write("t.csv", table(1));
    sandbox.run("compare spec.yaml").ok();
    sandbox.write("t.csv", table(2));
    sandbox.run("compare spec.yaml").fails(2, &["the contents of `data` have changed"]);
}

#[test]
fn a_failed_run_stops_no_other_and_is_tried_again() {
    let sandbox = Sandbox::with_spec(&tiny("  seeds: 2"));
    sandbox.write("out/plan.json", json!(ganzoo_records::plan::Plan::default()).to_string());
    sandbox.write("out/runs/base/seed-0/samples", "a file in the way");
    sandbox.run("compare spec.yaml --out out").fails(1, &["1 of the runs failed", "runs/base/seed-0"]);
    assert_eq!(column(&sandbox, "out/results.csv", "status"), ["failed", "ok"]);
    fs::remove_file(sandbox.path("out/runs/base/seed-0/samples")).unwrap();
    sandbox.run("compare spec.yaml --out out").ok();
    assert_eq!(column(&sandbox, "out/results.csv", "status"), ["ok", "ok"]);
}

#[test]
fn a_budget_of_critic_updates_is_the_same_for_all() {
    let sandbox =
        Sandbox::with_spec(&tiny("  seeds: 1\n  budget: {critic_updates: 20}\n  grid: {train.critic_steps: [1, 5]}"));
    assert!(sandbox.run("compare spec.yaml --out out").ok().contains("budget: 20 critic updates"));
    assert_eq!(column(&sandbox, "out/results.csv", "critic_updates"), ["20", "20"]);
    assert_eq!(column(&sandbox, "out/results.csv", "steps"), ["20", "4"]);
}

#[test]
fn a_budget_of_seconds_is_timed_once() {
    let sandbox = Sandbox::with_spec(&tiny("  seeds: 1\n  budget: {seconds: 0.1}"));
    let first = sandbox.run("compare spec.yaml --out out --set eval.every=100%");
    assert!(first.stderr.contains("timing") && first.ok().contains("budget: about 0.1 s"));
    let second = sandbox.run("compare spec.yaml --out out --set eval.every=100% --set compare.seeds=2");
    assert!(second.stderr.contains("training 1 of 2") && !second.stderr.contains("timing"), "{second:?}");
    let steps = spec(&sandbox.json("out/plan.json"), 0)["train"]["steps"].to_string();
    assert_eq!(column(&sandbox, "out/results.csv", "steps"), [steps.clone(), steps]);
}

#[test]
fn tuning_chooses_on_its_own_seeds() {
    let sandbox = Sandbox::with_spec(&tiny(
        "  seeds: 1
  variants: {a: {objective: least-squares, sampler: sgd}}
  tune: {seeds: [50, 51], by: swd, grid: {sampler.lr: [1e30, 0.001, 0.1]}}",
    ));
    assert!(sandbox.run("compare spec.yaml --out out").ok().contains("tuned over 3 settings on 2 other seeds"));
    let total = |rate: &str| -> f64 {
        let summary = |seed| sandbox.json(&format!("out/tuning/a/sampler.lr={rate}/seed-{seed}/summary.json"));
        [50, 51].map(|seed| summary(seed)["scores"]["swd"].as_f64().unwrap()).iter().sum()
    };
    let better = if total("0.001") < total("0.1") { "0.001" } else { "0.1" };
    assert!(sandbox.read("out/runs/a/seed-0/spec.yaml").contains(&format!("lr: {better}\n")));
    assert_eq!(column(&sandbox, "out/results.csv", "seed"), ["0"]);
    assert!(sandbox.read("out/report.html").contains("lost runs"));
    sandbox.run("compare spec.yaml --out out --set compare.tune.seeds=3").fails(2, &["its tuning has changed"]);
}
