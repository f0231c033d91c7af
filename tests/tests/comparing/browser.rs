//! The reports in a real browser. Each test makes a folder, and `browser.py` works its pages.

use std::fs;
use std::process::Command;

use ganzoo_report::pictures;
use ganzoo_tests::{Outcome, Sandbox, python, root, skip};

use crate::fixture::{report, scored, tiny};

/// Runs the checks of `browser.py` whose names start with `group`, on the comparison in `folder`.
fn check(sandbox: &Sandbox, folder: &str, group: &str) {
    if Command::new("chromium").arg("--version").output().is_err() {
        return skip("Chromium");
    }
    let script = root().join("tests/tests/comparing/browser.py");
    Outcome::of(python().arg(script).arg(sandbox.path(folder)).arg(group)).ok();
}

#[test]
fn the_pages_of_a_mixture_can_be_worked_in() {
    let sandbox = Sandbox::with_spec(&tiny(
        "  seeds: 2
  variants:
    </script><b>x</b>: {objective: hinge}
    plain: {objective: standard}
    bayesian: {objective: standard, sampler: {type: sghmc, temperature: 0.25}, chains: {generator: 2}}",
    ));
    sandbox.run("compare spec.yaml --out out --set sampler.lr=0.05").ok();
    check(&sandbox, "out", "mixture");
}

#[test]
fn every_seed_of_many_images_has_its_frames_at_full_size() {
    let variants = ["a", "b", "c", "d", "e", "f"].map(|name| (name, &[1.0, 2.0, 3.0, 4.0, 5.0][..]));
    let sandbox = scored("fid", &variants, |_, _| {});
    let noise: Vec<u8> = (0..338 * 338 * 3_u64).map(|at| (at.wrapping_pow(7) >> 32) as u8).collect();
    sandbox.write("noise.png", pictures::Grid::new(&noise, [1, 338, 338, 3], 1).unwrap().png().unwrap());
    for (variant, seed, step) in (0..6 * 5 * 5).map(|at| (at / 25, at / 5 % 5, 2 + at % 5 * 2)) {
        let folder = sandbox.path(&format!("runs/{variant}/seed-{seed}/samples"));
        fs::create_dir_all(&folder).unwrap();
        fs::hard_link(sandbox.path("noise.png"), folder.join(format!("step-{step}.png"))).unwrap();
    }
    report(&sandbox);
    check(&sandbox, "", "images");
}

#[test]
fn a_comparison_that_was_stopped_early_says_nothing_false() {
    let sandbox = Sandbox::with_spec(&tiny("  seeds: 2\n  grid: {objective: [fisher, hinge, standard]}"));
    sandbox.run("compare spec.yaml --out out --set eval.metrics=[kid]").ok();
    // As after an early Ctrl-C: one run has a score, one has none yet, and the others have not started.
    for folder in ["fisher/seed-1", "hinge/seed-1", "standard"] {
        fs::remove_dir_all(sandbox.path(&format!("out/runs/{folder}"))).unwrap();
    }
    for (variant, has_scores) in [("fisher", true), ("hinge", false)] {
        let file = format!("out/runs/{variant}/seed-0/summary.json");
        let mut summary = sandbox.json(&file);
        summary["status"] = "stopped".into();
        if !has_scores {
            summary["scores"] = serde_json::json!({});
        }
        sandbox.write(&file, summary.to_string());
    }
    sandbox.run("report out").ok();
    check(&sandbox, "out", "stopped");
}

#[test]
fn each_table_counts_its_own_variants() {
    let sandbox = Sandbox::with_spec(&tiny("  seeds: 1\n  variants: {a: {}, b: {}, c: {data: {count: 100}}}"));
    sandbox.run("compare spec.yaml --out out").ok();
    check(&sandbox, "out", "apart");
}
