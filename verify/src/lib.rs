//! Conformance checks for every kind of plugin.
//!
//! They run it in the engine's own trainer, beside small parts of their own, so a plugin's tests need no other plugin:
//!
//! ```ignore
//! #[test]
//! fn conforms() {
//!     ganzoo_verify::assert_conforms("margin");
//! }
//! ```
#![warn(missing_docs)]

mod check;
mod layers;
mod learning;
mod losses;
mod measures;
mod parts;
mod report;
mod rig;
mod samplers;
mod subject;
mod updates;

pub use check::Check;
use ganzoo_core::anyhow::Result;
use ganzoo_core::game::Turn;
use ganzoo_core::registry::Kind;
use ganzoo_core::serde_json::json;
pub use report::Report;
use rig::{Rig, VECTORS};
use subject::Subject;

/// Runs every check on a plugin. `plugin` is written as in a spec: a name, or a block such as `{type: name, rho: 1}`.
///
/// It leaves libtorch on one thread. A failed check is in the report. An error means that there is no such plugin, or that an option is wrong.
pub fn verify(plugin: &str) -> Result<Vec<Report>> {
    // The networks are so small that a second thread only waits.
    ganzoo_core::threads::use_threads(1);
    Subject::find(plugin)?.iter().map(check).collect()
}

/// Runs every check on each plugin of a kind, with its defaults.
pub fn verify_all(kind: Kind) -> impl Iterator<Item = Result<Report>> {
    ganzoo_core::threads::use_threads(1);
    ganzoo_core::registry::entries(kind).into_iter().map(|entry| check(&Subject::new(entry, &json!({}))))
}

fn check(subject: &Subject) -> Result<Report> {
    let mut outcome = Report::new(subject.kind, subject.name);
    let report = &mut outcome;
    match subject.kind {
        _ if subject.lacks_path() => report.skip("it needs a `path`, which can be given in its block"),
        Kind::Objective => losses::check_objective(subject, report),
        Kind::Regularizer => losses::check_regularizer(subject, report),
        Kind::Head => losses::check_head(subject, report),
        Kind::Sampler => samplers::check(subject, report),
        Kind::Update => check_update_rule(subject, report),
        Kind::Generator => layers::check_network(Turn::Generator, subject, report),
        Kind::Critic => layers::check_network(Turn::Critic, subject, report),
        Kind::Augmentation => layers::check_augmentation(subject, report),
        Kind::Data => measures::check_data(subject, report),
        Kind::Metric => measures::check_metric(subject, report),
        Kind::Features => measures::check_features(subject, report),
    }?;
    Ok(outcome)
}

fn check_update_rule(subject: &Subject, report: &mut Report) -> Result<()> {
    let mut rig = Rig::on(VECTORS);
    rig.spec.update = subject.spec(&json!({}))?;
    rig.check_updates(report);
    if report.passed() {
        report.run(Check::Learns, || learning::learns_a_gaussian(&rig));
    }
    Ok(())
}

/// [`verify`] for a test: it panics with the report unless every check passes.
#[track_caller]
pub fn assert_conforms(plugin: &str) {
    for report in verify(plugin).unwrap_or_else(|error| panic!("{error:#}")) {
        assert!(report.passed(), "\n{report}");
    }
}
