//! What the reports know about scores.

use std::cmp::Ordering;

use ganzoo_glossary::Role;
pub use ganzoo_records::scores::{column, default_rank, reads_held_out_labels};
use serde_json::Value;

use crate::{Summary, text};

/// The protocol's key that says whether the feature network is the one that papers use.
const COMPARABLE: &str = "comparable_with_papers";
/// Enough of a hash to tell two apart.
const FINGERPRINT_CHARS: usize = 8;

pub fn heading(name: &str) -> &str {
    ganzoo_glossary::Score::find(name).map_or(name, |score| score.title)
}

/// What a score measures, in a sentence or two. It is empty if its plugin does not say.
pub fn meaning(name: &str) -> &'static str {
    ganzoo_glossary::Score::find(name).map_or("", |score| score.meaning)
}

/// A score that can be ranked.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    pub name: String,
    pub lower_is_better: bool,
}

impl Score {
    /// Those of any of these runs, in the order of a table's columns.
    pub fn all<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> Vec<Score> {
        let directions = summaries
            .into_iter()
            .flat_map(|summary| summary.directions.iter().filter(|(name, _)| summary.scores.contains_key(*name)));
        let mut scores: Vec<Score> = directions
            .map(|(name, direction)| Score { name: name.clone(), lower_is_better: direction == "lower" })
            .collect();
        scores.sort_by_key(|score| (column(&score.name), score.name.clone()));
        scores.dedup();
        scores
    }

    /// The heading, with an arrow that points to better.
    pub fn title(&self) -> String {
        format!("{} {}", heading(&self.name), if self.lower_is_better { '↓' } else { '↑' })
    }

    /// Whether each value is a whole number.
    pub fn is_count(&self) -> bool {
        matches!(Role::of(&self.name), Role::Count | Role::CoveredModes)
    }

    /// Whether it counts the modes that are covered.
    pub fn covers_modes(&self) -> bool {
        Role::of(&self.name) == Role::CoveredModes
    }

    /// Puts the better value first, and a missing one last.
    pub fn order(&self, a: Option<f64>, b: Option<f64>) -> Ordering {
        let cost = |value: Option<f64>| value.map_or(f64::INFINITY, |v| if self.lower_is_better { v } else { -v });
        cost(a).total_cmp(&cost(b))
    }
}

/// A protocol in words.
pub fn describe_protocol(protocol: &Value) -> String {
    let entries = protocol
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, value)| *key != COMPARABLE && !value.is_null() && **value != "none");
    let words = entries.map(|(key, value)| {
        let length = if key.ends_with("fingerprint") { FINGERPRINT_CHARS } else { usize::MAX };
        format!("{} {}", key.replace(['_', '.'], " "), text::plain(value).chars().take(length).collect::<String>())
    });
    words.collect::<Vec<_>>().join("; ")
}

/// A warning for scores that papers also report, if they came from other features.
pub fn caveat(protocol: &Value, scores: &[Score]) -> Option<String> {
    let is_published = scores.iter().any(|score| Role::of(&score.name) == Role::Published);
    (is_published && protocol[COMPARABLE] != true).then(|| {
        "These scores are not comparable with those in papers, which use the 2015 Inception network or DINOv2 ViT-L/14.".into()
    })
}
