//! What plugins say about the numbers that they measure and log.
//!
//! Reports look names up here, so they know no plugin and need no libtorch. A name with no entry is shown as it is.
#![warn(missing_docs)]

#[doc(hidden)]
pub use inventory;

/// Adds [`Score`]s and [`Logged`] names to the glossary.
#[macro_export]
macro_rules! describe {
    ($($entry:expr),* $(,)?) => { $($crate::inventory::submit!($entry);)* };
}

/// A score that a metric gives.
pub struct Score {
    /// Its key in records.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    /// What it measures, in a sentence or two.
    pub meaning: &'static str,
    /// Its place among a table's columns. The built-in scores take 10 to 240.
    pub column: u32,
    /// Generators are ranked by the score with the least of these that they have.
    pub rank: u32,
    /// What else reports make of it.
    pub role: Role,
}

/// What reports make of a score, beyond showing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing.
    Plain,
    /// Papers report it too, so a report says if its features are not theirs.
    Published,
    /// It is a whole number.
    Count,
    /// It counts the modes of a mixture that are covered.
    CoveredModes,
    /// It is the share of samples that copy the training set.
    Copies,
    /// It tests the critic on held-out labels, so it may not choose a checkpoint or a setting.
    HeldOutLabels,
}

impl Score {
    /// A score that is shown in this `column`, and that ranks only if no other does.
    pub const fn new(column: u32, name: &'static str, title: &'static str, meaning: &'static str) -> Self {
        Self { name, title, meaning, column, rank: u32::MAX, role: Role::Plain }
    }

    /// Sets its [`rank`](Score::rank).
    pub const fn rank(self, rank: u32) -> Self {
        Self { rank, ..self }
    }

    /// Sets its [`role`](Score::role).
    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// The entry of this name.
    pub fn find(name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>().find(|score| score.name == name)
    }
}

impl Role {
    /// The role of the score of this name.
    pub fn of(name: &str) -> Self {
        Score::find(name).map_or(Role::Plain, |score| score.role)
    }

    /// The name of each score that has this role.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        inventory::iter::<Score>().filter(move |score| score.role == self).map(|score| score.name)
    }
}

/// A number that a loss or a sampler logs.
pub struct Logged {
    /// Its name in the log.
    pub name: &'static str,
    /// Its chart's title.
    pub title: &'static str,
    /// How to read the chart.
    pub note: &'static str,
    /// The sampler's option that it should equal, which the chart then draws as a line.
    pub target: Option<&'static str>,
}

impl Logged {
    /// One with no target.
    pub const fn new(name: &'static str, title: &'static str, note: &'static str) -> Self {
        Self { name, title, note, target: None }
    }

    /// The entry of this name.
    pub fn find(name: &str) -> Option<&'static Self> {
        inventory::iter::<Self>().find(|logged| logged.name == name)
    }
}

inventory::collect!(Score);
inventory::collect!(Logged);
