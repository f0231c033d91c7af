//! Reads a run folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ganzoo_glossary::Role;

use crate::scores::{self, Score};
use crate::verdict::Outcome;
use crate::{Line, Status, Summary, plots};

/// What a run has written so far.
pub struct Run {
    pub folder: PathBuf,
    pub summary: Summary,
    pub lines: Vec<Line>,
}

impl Run {
    pub fn read(folder: &Path) -> Result<Self> {
        let summary = Summary::read(folder)?;
        // A run that failed at once has no log.
        let log = fs::read(folder.join("metrics.jsonl")).unwrap_or_default();
        let lines = Line::each_in(&log).filter_map(|(_, line)| line).collect();
        Ok(Self { folder: folder.into(), summary, lines })
    }

    /// A run that has written nothing.
    pub fn unstarted(folder: &Path) -> Self {
        Self { folder: folder.into(), summary: Summary::default(), lines: Vec::new() }
    }

    pub fn is_ok(&self) -> bool {
        self.summary.status == Status::Ok
    }

    /// Whether it has ended without its report, as when a kill came between its last two writes, or without the plots
    /// that go with one.
    pub fn lacks_report(&self) -> bool {
        let written = |name| fs::metadata(self.folder.join(name)).and_then(|file| file.modified()).ok();
        self.summary.status != Status::Running
            && ["report.html", plots::CURVES].map(written).iter().any(|it| *it < written("summary.json"))
    }

    /// A score at the last checkpoint.
    pub fn last(&self, name: &str) -> Option<f64> {
        self.summary.scores.get(name).copied()
    }

    /// How many of a mixture's modes its last samples cover.
    pub fn covered_modes(&self) -> Option<f64> {
        Role::CoveredModes.names().find_map(|name| self.last(name))
    }

    /// How it ended, by one score.
    pub fn outcome(&self, score: &Score) -> Outcome {
        match (self.summary.status, self.last(&score.name)) {
            (Status::Ok, Some(value)) => Outcome::Scored(value),
            (Status::Diverged, _) => Outcome::Diverged,
            _ => Outcome::Missing,
        }
    }

    /// The best of a score over training, with its step, unless choosing it would use held-out labels.
    pub fn best(&self, score: &Score) -> Option<(f64, u64)> {
        let values = self.lines.iter().filter_map(|line| Some((*line.eval.get(&score.name)?, line.step)));
        let best = values.min_by(|a, b| score.order(Some(a.0), Some(b.0)));
        best.filter(|_| !scores::reads_held_out_labels(&score.name))
    }

    /// The pictures named `samples/PREFIX-NUMBER.png`, in order.
    pub fn pictures(&self, prefix: &str) -> Vec<(u64, PathBuf)> {
        let entries = fs::read_dir(self.folder.join("samples")).into_iter().flatten().flatten();
        let numbered = entries.filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.strip_prefix(prefix)?.strip_prefix('-')?.strip_suffix(".png")?.parse().ok()?;
            Some((number, entry.path()))
        });
        let mut pictures: Vec<_> = numbered.collect();
        pictures.sort();
        pictures
    }
}
