//! What the reports know about scores.

use std::cmp::Ordering;

use serde_json::Value;

use crate::{Summary, text};

/// Generators are ranked by the first of these that they have.
const RANK_BY: [&str; 4] = ["mode_error", "fid", "reverse_kl", "swd"];
/// These read held-out labels, so they may not choose a checkpoint or a setting.
pub const FROM_HELD_OUT_LABELS: [&str; 3] = ["error", "log_likelihood", "calibration_error"];
/// Names, headings and meanings, in the order of a table's columns. Other scores follow under their own names.
const KNOWN: [(&str, &str, &str); 24] = [
    ("error", "Error", "The share of held-out samples that the critic puts in the wrong class."),
    ("log_likelihood", "Log-likelihood", "The mean log-probability that the critic gives a held-out sample's class."),
    ("calibration_error", "Calibration error", "How far the critic's confidence is from its held-out accuracy."),
    ("validation_error", "Validation error", "The critic's error on training samples whose labels it never saw."),
    ("validation_log_likelihood", "Validation log-likelihood", "The mean log-probability of those unseen labels."),
    ("validation_calibration_error", "Validation calibration error", "The calibration error on those unseen labels."),
    ("fid", "FID", "The distance between Gaussians fitted to real and generated features. Few samples read high."),
    ("kid", "KID", "A kernel distance between real and generated features. Real data scores about 0 at any count."),
    ("is", "IS", "How clearly each sample has a class, and how evenly the classes occur."),
    ("precision", "Precision", "The share of generated samples that lie among real ones."),
    ("recall", "Recall", "The share of real samples that lie among generated ones."),
    ("density", "Density", "How densely real samples surround generated ones. Real data scores 1."),
    ("coverage", "Coverage", "The share of real samples that have a generated one nearby."),
    ("class_match", "Class match", "How often an independent classifier finds the class that was asked for."),
    ("mode_error", "Mode error", "The share of samples that miss every mode, or that crowd one past its true share."),
    ("high_quality", "High quality", "The share of samples within three standard deviations of a mode."),
    (FAIR_MODES, "Fair modes", "How many modes get at least a fifth of their true share."),
    ("modes", "Modes", "How many modes get any sample of high quality."),
    ("reverse_kl", "Reverse KL", "How unevenly the samples of high quality are spread. It ignores all other samples."),
    ("js", "Jensen-Shannon", "The divergence between the two sets on their first two principal components."),
    ("mode_distance", "Distance to a mode", "The mean distance to the nearest mode, where 1 limits a good sample."),
    ("swd", "SWD", "The sliced Wasserstein distance: how far samples must move, along random directions."),
    ("mmd", "MMD", "A squared distance between the two sets, by Gaussian kernels. Real data scores about 0."),
    ("copied", "Copied", "The share of samples that are near copies of training samples. Fresh data scores about 0."),
];

/// The protocol's key that says whether the feature network is the one that papers use.
const COMPARABLE: &str = "comparable_with_papers";
/// Enough of a hash to tell two apart.
const FINGERPRINT_CHARS: usize = 8;

/// The number of a mixture's modes that the samples cover fairly.
pub(crate) const FAIR_MODES: &str = "fair_modes";

/// Whether a score is measured with held-out labels.
pub fn reads_held_out_labels(name: &str) -> bool {
    FROM_HELD_OUT_LABELS.contains(&name)
}

/// The score to rank runs of these `specs` by, among `names`, when the user has chosen none.
pub fn default_rank<'a, 'b>(
    names: impl IntoIterator<Item = &'a str>,
    specs: impl IntoIterator<Item = &'b Value>,
) -> Option<&'a str> {
    // Labels make a classifier the aim, unless they serve to tell a generator what to draw.
    let labels: Vec<&Value> = specs.into_iter().map(|spec| &spec["labels"]).collect();
    let classifies = |labels: &&Value| labels["conditional"] == false;
    let wants_classifier =
        labels.iter().any(classifies) && labels.iter().all(|it| classifies(it) || it["count"].is_u64());
    names.into_iter().min_by_key(|name| {
        let is_classifiers = reads_held_out_labels(name.trim_start_matches("validation_"));
        (
            is_classifiers != wants_classifier,
            RANK_BY.iter().position(|known| known == name).unwrap_or(RANK_BY.len()),
            place(name),
        )
    })
}

pub(crate) fn heading(name: &str) -> &str {
    KNOWN.get(place(name)).map_or(name, |(_, heading, _)| heading)
}

/// What a score measures, in a sentence or two. It is empty for a plugin's own score.
pub(crate) fn meaning(name: &str) -> &'static str {
    KNOWN.get(place(name)).map_or("", |(.., meaning)| meaning)
}

pub(crate) fn place(name: &str) -> usize {
    KNOWN.iter().position(|(known, ..)| *known == name).unwrap_or(KNOWN.len())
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
        self.name.ends_with("modes")
    }

    /// Puts the better value first, and a missing one last.
    pub fn order(&self, a: Option<f64>, b: Option<f64>) -> Ordering {
        let cost = |value: Option<f64>| value.map_or(f64::INFINITY, |v| if self.lower_is_better { v } else { -v });
        cost(a).total_cmp(&cost(b))
    }
}

/// A protocol in words.
pub(crate) fn describe_protocol(protocol: &Value) -> String {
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
pub(crate) fn caveat(protocol: &Value, scores: &[Score]) -> Option<String> {
    let is_published = scores.iter().any(|score| ["fid", "kid", "is"].contains(&score.name.as_str()));
    (is_published && protocol[COMPARABLE] != true).then(|| {
        "These scores are not comparable with those in papers, which use the 2015 Inception network or DINOv2 ViT-L/14.".into()
    })
}
