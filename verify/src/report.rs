//! The outcome of a plugin's checks.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ganzoo_core::anyhow::Result;
use ganzoo_core::registry::Kind;

use crate::Check;

/// The checks that one plugin went through.
#[derive(Clone, Debug)]
pub struct Report {
    /// What the plugin is for.
    pub kind: Kind,
    /// Its name.
    pub name: &'static str,
    /// Each check in order, with what is wrong if it failed.
    pub outcomes: Vec<(Check, Option<String>)>,
    /// Why no check could be run, if none was.
    pub skipped: Option<String>,
}

impl Report {
    pub(crate) fn new(kind: Kind, name: &'static str) -> Self {
        Self { kind, name, outcomes: Vec::new(), skipped: None }
    }

    pub(crate) fn skip(&mut self, reason: &str) -> Result<()> {
        self.skipped = Some(reason.into());
        Ok(())
    }

    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.faults().next().is_none()
    }

    /// The checks that failed, each with what is wrong.
    pub fn faults(&self) -> impl Iterator<Item = (Check, &str)> {
        self.outcomes.iter().filter_map(|(check, fault)| Some((*check, fault.as_deref()?)))
    }

    /// Records how `test` ends, and says whether it passed. A panic is the plugin's fault too.
    pub(crate) fn run(&mut self, check: Check, test: impl FnOnce() -> Result<()>) -> bool {
        let fault = match catch_unwind(AssertUnwindSafe(test)) {
            Ok(outcome) => outcome.err().map(|error| format!("{error:#}")),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                // libtorch's messages go on with a C++ stack.
                let text = text.unwrap_or_default().split("\\nException raised").next().unwrap_or_default();
                Some(format!("it panicked: {text}"))
            }
        };
        let passed = fault.is_none();
        self.outcomes.push((check, fault));
        passed
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{} {}", self.kind.name(), self.name)?;
        self.skipped.iter().try_for_each(|reason| writeln!(formatter, "  skipped {reason}"))?;
        self.outcomes.iter().try_for_each(|(check, fault)| match fault {
            None => writeln!(formatter, "  ok      {}", check.claim()),
            Some(fault) => {
                writeln!(formatter, "  FAILED  {}\n          {fault}\n          {}", check.claim(), check.remedy())
            }
        })
    }
}
