//! The reports in a real browser.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use ganzoo_tests::{Outcome, Sandbox, skip};

use crate::fixture::tiny;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --enable-logging=stderr --window-size=1366,768 --dump-dom";

/// What a page writes to the console while the probe works its controls. A request that the page's policy blocks and a
/// script's error both show there.
fn console(sandbox: &Sandbox, page: &str) -> Vec<String> {
    sandbox.write("probed.html", format!("{}<script>{}</script>", sandbox.read(page), include_str!("probe.js")));
    let is_root = fs::metadata(sandbox.path("probed.html")).unwrap().uid() == 0;
    let mut chromium = Command::new("chromium");
    chromium.args(FLAGS.split_whitespace()).args(is_root.then_some("--no-sandbox"));
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND");
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display())).arg(sandbox.path("probed.html"));
    Outcome::of(&mut chromium).stderr.lines().filter(|line| line.contains(":CONSOLE")).map(String::from).collect()
}

#[test]
fn both_reports_work_offline_on_a_laptop_screen() {
    if Command::new("chromium").arg("--version").output().is_err() {
        return skip("Chromium");
    }
    let sandbox = Sandbox::with_spec(&tiny(
        "  seeds: 2
  variants:
    <b>x</b>: {objective: fisher}
    bayesian: {objective: standard, sampler: sghmc, chains: {generator: 2}}",
    ));
    sandbox.run("compare spec.yaml --out out --set sampler.lr=0.05").ok();
    for page in ["out/report.html", "out/runs/bayesian/seed-0/report.html"] {
        for part in ["Kinetic temperature", "Kept generator weights", "Samples of chain 1", "held out"] {
            assert!(sandbox.read(page).contains(part), "{page} lacks {part}");
        }
        let console = console(&sandbox, page);
        let expected = "slides true, decoded true, fits true, requests 0, injected 0";
        assert!(console.len() == 1 && console[0].contains(expected), "{page}: {console:#?}");
    }
    assert!(["Multiplier λ", "Constraint Ω"].iter().all(|part| sandbox.read("out/report.html").contains(part)));
}
