//! Comparisons that are refused before any work.

use std::path::Path;

use ganzoo_engine::spec::Draft;
use ganzoo_tests::Sandbox;

use crate::fixture::tiny;

fn refusal(compare: &str) -> String {
    let draft = Draft::parse(&tiny(compare), "spec.yaml", Path::new("")).unwrap();
    format!("{:#}", ganzoo_engine::compare::check(&draft).expect_err(compare))
}

#[test]
fn every_fault_of_every_variant_comes_at_once_with_its_line() {
    let sandbox = Sandbox::with_spec(&tiny(
        "  seeds: [1, 1]
  grid:
    objective:
      - fisher
      - wgan_gp
    train.bach: [4]
  variants:
    normed: {objective: wgan-gp, critic.norm: batch}",
    ));
    let parts = [
        "4 problems",
        "line 8: compare.seeds",
        "line 12: objective",
        "`wgan-gp`?",
        "line 13: train.bach",
        "line 15: critic.norm",
        "(in `normed`)",
    ];
    sandbox.run("compare spec.yaml --out out").fails(2, &parts);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn each_fault_of_the_block_is_named() {
    let wide: Vec<String> = (0..40).map(|axis| format!("k{axis}: [1, 2, 3, 4]")).collect();
    for (compare, message) in [
        ("  sedes: 3", "did you mean `seeds`?"),
        ("  seeds: 0", "at least 1"),
        ("  grid: {seed: [1, 2]}", "use `compare.seeds`"),
        ("  grid: {objective: []}", "at least one value"),
        ("  grid: {objective: [fisher, fisher]}", "there twice"),
        ("  variants: {a: {compare: {seeds: 1}}}", "cannot hold another"),
        ("  variants: {\"a\\nb\": {}}", "one line"),
        ("  variants: {a: fisher}", "a block of keys"),
        ("  budget: {steps: 5, seconds: 5}", "needs one of"),
        ("  budget: {steps: 5}\n  grid: {train.steps: [1, 2]}", "`compare.budget` does"),
        ("  budget: {critic_updates: 2}\n  grid: {train.critic_steps: [5]}", "less than one step"),
        ("  control: fischer\n  grid: {objective: [fisher, hinge]}", "did you mean `fisher`?"),
        ("  tune: {grid: {sampler.lrr: [1]}}", "did you mean `lr`?"),
        ("  datasets: {a: {data: rung}}", "`ring`"),
        ("  rank_by: sdw", "`swd`"),
        ("  tune: {seeds: 2}", "needs a `grid`"),
        ("  tune: {seeds: [0], grid: {sampler.lr: [1]}}", "used twice"),
        ("  tune: {by: error, grid: {sampler.lr: [1]}}", "test labels may not choose"),
        ("  tune: {grid: {eval.samples: [10, 20]}}", "how runs are scored"),
        ("  tune: {grid: {sampler.lr: [1]}}\n  grid: {sampler.lr: [2]}", "would override it"),
        ("  seeds: 1000\n  grid: {train.batch: [1, 2, 3, 4], sampler.lr: [1, 2, 3]}", "the limit is 10000"),
        (&format!("  grid: {{{}}}", wide.join(", ")), "the limit is 1000"),
    ] {
        let refusal = refusal(compare);
        assert!(refusal.contains(message), "{compare}\n{refusal}");
    }
}

#[test]
fn an_assignment_that_no_run_would_see_is_refused() {
    let sandbox = Sandbox::with_spec(&tiny("  budget: {steps: 5}\n  grid: {objective: [fisher], sampler: [adam]}"));
    let outcome = sandbox.run("check spec.yaml --set train.steps=9 --set objective=hinge --set sampler.lr=1");
    outcome.fails(2, &["2 problems", "train.steps: has no effect", "objective: has no effect"]);
}

#[test]
fn a_folder_of_other_things_is_left_alone() {
    let sandbox = Sandbox::with_spec(&tiny("  seeds: 1"));
    sandbox.write("thesis/results.csv", "mine");
    sandbox.run("compare spec.yaml --out thesis").fails(2, &["holds no comparison"]);
    sandbox.run("report thesis").fails(2, &["neither a run nor a comparison"]);
    assert_eq!(std::fs::read_dir(sandbox.path("thesis")).unwrap().count(), 1);
}
