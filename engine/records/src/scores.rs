//! Which score ranks a run.

use ganzoo_glossary::{Role, Score};
use serde_json::Value;

/// What a classifier's score starts with, if it is on the training labels that the run never saw.
pub const VALIDATION: &str = "validation_";

/// Whether a score is measured with held-out labels.
pub fn reads_held_out_labels(name: &str) -> bool {
    Role::of(name) == Role::HeldOutLabels
}

/// A score's place among a table's columns.
pub fn column(name: &str) -> u32 {
    Score::find(name).map_or(u32::MAX, |score| score.column)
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
        let is_classifiers = reads_held_out_labels(name.trim_start_matches(VALIDATION));
        (is_classifiers != wants_classifier, Score::find(name).map_or(u32::MAX, |score| score.rank), column(name))
    })
}
