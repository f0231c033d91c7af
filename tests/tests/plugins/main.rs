//! The tools around plugins: `list`, `verify` and `new`.

mod layering;
mod new;
mod reference;

use ganzoo_core::registry::{self, Kind};
use ganzoo_tests::Sandbox;

#[test]
fn every_plugin_conforms() {
    let report = Sandbox::default().run("verify --all").ok();
    for entry in Kind::ALL.iter().flat_map(|&kind| registry::entries(kind)) {
        let starts = |outcome: &str| report.contains(&format!("{} {}\n  {outcome}", entry.kind.name(), entry.name));
        let may_skip = matches!(entry.kind, Kind::Data | Kind::Metric | Kind::Features);
        assert!(starts("ok") || may_skip && starts("skipped"), "{report}");
    }
}

#[test]
fn a_failed_check_exits_1_and_a_wrong_name_exits_2() {
    let sandbox = Sandbox::default();
    // Gradient descent with no friction never settles.
    let outcome =
        ganzoo_tests::Outcome::of(sandbox.command("verify").arg("{type: sgd, momentum: 1, schedule: constant}"));
    assert!(outcome.stdout.contains("FAILED  minimises a quadratic"), "{}", outcome.stdout);
    outcome.fails(1, &["sgd"]);
    sandbox.run("verify fischer").fails(2, &["did you mean `fisher`?"]);
}
