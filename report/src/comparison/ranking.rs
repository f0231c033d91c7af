//! Sorts variants into groups that can be compared, and ranks each group.

use super::Entry;
use crate::folder::Run;
use crate::scores::{self, Score};
use crate::{Summary, statistics};

/// Variants that were scored on the same data, in the same way.
pub struct Group<'a> {
    /// Any run that speaks for the data and the protocol.
    pub witness: Option<&'a Run>,
    /// The one that it is ranked by comes first.
    pub scores: Vec<Score>,
    /// Best first.
    pub rows: Vec<Row<'a>>,
}

/// A variant's runs within a group, with their seeds.
pub struct Row<'a> {
    pub entry: &'a Entry<'a>,
    pub runs: Vec<(u64, &'a Run)>,
}

impl<'a> Row<'a> {
    pub fn finished(&self) -> Vec<&'a Run> {
        self.runs.iter().map(|(_, run)| *run).filter(|run| run.is_ok()).collect()
    }

    /// A number from each finished run that has it.
    pub fn each(&self, number: impl Fn(&Run) -> Option<f64>) -> Vec<f64> {
        self.finished().into_iter().filter_map(number).collect()
    }

    pub fn last(&self, score: &Score) -> Vec<f64> {
        self.each(|run| run.last(&score.name))
    }

    pub fn best(&self, score: &Score) -> Vec<f64> {
        self.each(|run| Some(run.best(score)?.0))
    }
}

impl<'a> Group<'a> {
    pub fn all(entries: &'a [Entry<'a>], rank_by: Option<&str>) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        let first_finished = |entry: &'a Entry| entry.runs.iter().map(|(_, run)| run).find(|run| run.is_ok());
        for entry in entries {
            // A run that did not finish has no score to mix up, so it stays beside those that did.
            let scored = || entry.runs.iter().map(|(_, run)| run).find(|run| !run.summary.scores.is_empty());
            let fallback = first_finished(entry).or_else(scored).or_else(|| entries.iter().find_map(first_finished));
            for (seed, run) in &entry.runs {
                let witness = if run.is_ok() { Some(run) } else { fallback };
                let found = groups.iter().position(|group| group.witness.map(basis) == witness.map(basis));
                let place = found.unwrap_or_else(|| {
                    groups.push(Self { witness, scores: Vec::new(), rows: Vec::new() });
                    groups.len() - 1
                });
                match groups[place].rows.last_mut().filter(|row| row.entry.index == entry.index) {
                    Some(row) => row.runs.push((*seed, run)),
                    None => groups[place].rows.push(Row { entry, runs: vec![(*seed, run)] }),
                }
            }
        }
        groups.iter_mut().for_each(|group| group.rank(rank_by));
        groups
    }

    fn rank(&mut self, rank_by: Option<&str>) {
        self.scores = Score::all(self.rows.iter().flat_map(Row::finished).map(|run| &run.summary));
        let names = || self.scores.iter().map(|score| score.name.as_str());
        let chosen =
            rank_by.filter(|name| names().any(|other| other == *name)).or_else(|| scores::default_rank(names()));
        let Some(place) = names().position(|name| Some(name) == chosen) else { return };
        self.scores[..=place].rotate_right(1);
        let score = &self.scores[0];
        self.rows.sort_by(|a, b| score.order(statistics::mean(&a.last(score)), statistics::mean(&b.last(score))));
    }

    /// The p-value of the difference between `row` and the best, in the ranking score.
    pub fn p_value(&self, row: &Row) -> Option<f64> {
        let score = self.scores.first()?;
        statistics::welch(&self.rows[0].last(score), &row.last(score))
    }
}

/// What must be equal for two runs' scores to be ranked together.
fn basis(run: &Run) -> (&str, &serde_json::Value) {
    let Summary { fingerprint, protocol, .. } = &run.summary;
    (fingerprint, protocol)
}
