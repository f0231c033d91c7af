//! The tools around plugins: `list`, `verify` and `new`.

mod new;
mod reference;

use ganzoo_core::registry;
use ganzoo_tests::Sandbox;

#[test]
fn every_objective_regularizer_and_sampler_conforms() {
    let report = Sandbox::default().run("verify --all").ok();
    for entry in ganzoo_verify::KINDS.into_iter().flat_map(registry::entries) {
        assert!(report.contains(&format!("{} {}\n  ok", entry.kind.name(), entry.name)), "{report}");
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
    sandbox.run("verify dcgan").fails(2, &["is a generator plugin"]);
}
