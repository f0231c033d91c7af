//! Conformance checks for objectives, regularizers and samplers.
//!
//! They use small networks of their own, so a plugin's tests need no other plugin:
//!
//! ```ignore
//! #[test]
//! fn conforms() {
//!     ganzoo_verify::assert_conforms("margin");
//! }
//! ```
#![warn(missing_docs)]

mod check;
mod losses;
mod report;
mod samplers;
mod subject;
mod updates;

pub use check::Check;
use ganzoo_core::anyhow::Result;
use ganzoo_core::device;
use ganzoo_core::registry::Kind;
pub use report::Report;
use subject::Subject;

/// The kinds of plugin that there are checks for.
pub const KINDS: [Kind; 3] = [Kind::Objective, Kind::Regularizer, Kind::Sampler];

/// Runs every check on a plugin. `plugin` is written as in a spec: a name, or a block such as `{type: name, rho: 1}`.
///
/// It leaves libtorch on one thread. A failed check is in the report. An error means that there is no such plugin, or that an option is wrong.
pub fn verify(plugin: &str) -> Result<Vec<Report>> {
    // The networks are so small that a second thread only waits.
    device::use_threads(1);
    let reports = Subject::find(plugin)?.into_iter().map(|subject| {
        let mut report = Report::new(subject.kind, subject.name);
        match subject.kind {
            Kind::Sampler => samplers::check(&subject, &mut report)?,
            _ => losses::check(&subject, &mut report)?,
        }
        Ok(report)
    });
    reports.collect()
}

/// [`verify`] for a test: it panics with the report unless every check passes.
#[track_caller]
pub fn assert_conforms(plugin: &str) {
    for report in verify(plugin).unwrap_or_else(|error| panic!("{error:#}")) {
        assert!(report.passed(), "\n{report}");
    }
}
