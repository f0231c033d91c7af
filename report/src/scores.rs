//! What the reports know about scores.

use std::cmp::Ordering;

use serde_json::Value;

use crate::{Summary, text};

/// Variants are ranked by the first of these that they have.
const RANK_BY: [&str; 4] = ["error", "fid", "reverse_kl", "swd"];
/// These read held-out labels, so they may not choose a checkpoint or a setting.
pub const FROM_HELD_OUT_LABELS: [&str; 3] = ["error", "log_likelihood", "calibration_error"];
/// Names and headings, in the order of a table's columns. Other scores follow under their own names.
const HEADINGS: [(&str, &str); 21] = [
    ("error", "Error"),
    ("log_likelihood", "Log-likelihood"),
    ("calibration_error", "Calibration error"),
    ("validation_error", "Validation error"),
    ("validation_log_likelihood", "Validation log-likelihood"),
    ("validation_calibration_error", "Validation calibration error"),
    ("fid", "FID"),
    ("kid", "KID"),
    ("is", "IS"),
    ("precision", "Precision"),
    ("recall", "Recall"),
    ("density", "Density"),
    ("coverage", "Coverage"),
    (MODES, "Modes"),
    ("fair_modes", "Fair modes"),
    ("high_quality", "High quality"),
    ("reverse_kl", "Reverse KL"),
    ("js", "Jensen-Shannon"),
    ("mode_distance", "Distance to a mode"),
    ("swd", "SWD"),
    ("mmd", "MMD"),
];

/// The protocol's key that says whether the feature network is the one that papers use.
const COMPARABLE: &str = "comparable_with_papers";
/// Enough of a hash to tell two apart.
const FINGERPRINT_CHARS: usize = 8;

/// The number of a mixture's modes that the samples cover.
pub(crate) const MODES: &str = "modes";

/// Whether a score is measured with held-out labels.
pub fn reads_held_out_labels(name: &str) -> bool {
    FROM_HELD_OUT_LABELS.contains(&name)
}

/// The score to rank by, among `names`, when the user has chosen none.
pub fn default_rank<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().min_by_key(|name| (RANK_BY.iter().position(|known| known == name).unwrap_or(99), place(name)))
}

pub(crate) fn heading(name: &str) -> &str {
    HEADINGS.get(place(name)).map_or(name, |(_, heading)| heading)
}

pub(crate) fn place(name: &str) -> usize {
    HEADINGS.iter().position(|(known, _)| *known == name).unwrap_or(HEADINGS.len())
}

/// A score that can be ranked.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Score {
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
        scores.sort_by_key(|score| (place(&score.name), score.name.clone()));
        scores.dedup();
        scores
    }

    /// The heading, with an arrow that points to better.
    pub fn title(&self) -> String {
        format!("{} {}", heading(&self.name), if self.lower_is_better { '↓' } else { '↑' })
    }

    /// Whether each value is a whole number.
    pub fn is_count(&self) -> bool {
        self.name.ends_with(MODES)
    }

    /// Puts the better value first, and a missing one last.
    pub fn order(&self, a: Option<f64>, b: Option<f64>) -> Ordering {
        let cost = |value: Option<f64>| value.map_or(f64::INFINITY, |v| if self.lower_is_better { v } else { -v });
        cost(a).total_cmp(&cost(b))
    }
}

/// A protocol in words.
pub(crate) fn describe_protocol(protocol: &Value) -> String {
    let entries =
        protocol.as_object().into_iter().flatten().filter(|(key, value)| *key != COMPARABLE && !value.is_null());
    let words = entries.map(|(key, value)| {
        let length = if key.ends_with("fingerprint") { FINGERPRINT_CHARS } else { usize::MAX };
        format!("{} {}", key.replace(['_', '.'], " "), text::plain(value).chars().take(length).collect::<String>())
    });
    words.collect::<Vec<_>>().join("; ")
}

/// A warning for scores that papers also report, if they came from other features.
pub(crate) fn caveat(protocol: &Value, scores: &[Score]) -> Option<String> {
    let is_published = scores.iter().any(|score| ["fid", "kid", "is"].contains(&score.name.as_str()));
    (is_published && protocol[COMPARABLE] != true).then(|| {
        "These scores are not comparable with those in papers, which use the features of the 2015 FID network.".into()
    })
}
