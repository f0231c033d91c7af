//! The records that a run folder holds: `summary.json` and the lines of `metrics.jsonl`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Flag;
use crate::convergence::Convergence;

/// How a run stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Training, or killed without warning.
    #[default]
    Running,
    /// Interrupted after writing a checkpoint.
    Stopped,
    Ok,
    /// A loss or a weight stopped being finite.
    Diverged,
    Failed,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A run's `summary.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: u64,
    pub status: Status,
    /// Why the run diverged or failed.
    pub message: Option<String>,
    /// Generator updates done.
    pub step: u64,
    /// Generator updates planned.
    pub steps: u64,
    pub critic_updates: u64,
    /// Training time, without evaluation.
    pub seconds: f64,
    pub device: String,
    pub threads: usize,
    /// The number of weights of each player.
    pub weights: BTreeMap<String, u64>,
    /// The data, in words.
    pub data: String,
    /// A hash of the data.
    pub fingerprint: String,
    /// How the scores were measured: a flat object.
    pub protocol: Value,
    /// Whether `lower` or `higher` is better, for each score that can be ranked.
    pub directions: BTreeMap<String, String>,
    /// The last evaluation.
    #[serde(deserialize_with = "finite_values")]
    pub scores: BTreeMap<String, f64>,
    /// What real samples score.
    pub floor: Option<Floor>,
    /// The faults that the last evaluation shows.
    #[serde(default)]
    pub flags: Vec<Flag>,
    /// Why the run has no scores, though its spec asks for some.
    pub unscored: Option<String>,
    /// What it took from the run that it started from, in words.
    pub started_from: Option<String>,
    /// Where the run was, so that files which move along with it can be found.
    pub folder: Option<PathBuf>,
    /// The spec's steps that are shares of its length, by their dotted keys.
    #[serde(default)]
    pub shares: BTreeMap<String, String>,
    /// Kept generator weights on their first two principal components, oldest first.
    #[serde(default)]
    pub weight_map: Vec<MapPoint>,
    /// Whether the kept posterior samples agree, at the end of the run.
    #[serde(default)]
    pub convergence: Vec<Convergence>,
}

impl Summary {
    /// The version of the run folder's layout.
    pub const FORMAT: u64 = 1;

    /// Reads the summary in a run folder.
    pub fn read(folder: &Path) -> Result<Self> {
        read_json(&folder.join("summary.json"), correct_subset_size)
    }

    /// Takes `line` as the last evaluation.
    pub fn take_scores(&mut self, line: &Line) {
        self.scores = line.eval.clone();
        self.flags = Flag::ALL.into_iter().filter(|flag| flag.shows_in(line)).collect();
    }
}

/// Release 0.1.0 recorded the size of a metric's subsets as it was asked for, even where it took half of a smaller set.
fn correct_subset_size(summary: &mut Value) {
    let [fake, real] = ["samples", "real_samples"].map(|key| summary["protocol"][key].as_u64());
    let Some((fewest, protocol)) = fake.min(real).zip(summary["protocol"].as_object_mut()) else { return };
    for (key, asked) in protocol {
        if key.ends_with(".subset_size") && asked.as_u64() >= Some(fewest) {
            *asked = (fewest / 2).max(2).into();
        }
    }
}

/// A record whose format this release does not know.
#[derive(Debug)]
pub struct FromNewerRelease;

impl fmt::Display for FromNewerRelease {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("it was written by a newer ganzoo")
    }
}

/// Reads a record, which `migrate` brings up to date if an earlier release wrote it.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, migrate: fn(&mut Value)) -> Result<T> {
    let read = || -> Result<T> {
        let mut record: Value = serde_json::from_slice(&fs::read(path)?)?;
        let format = record["format"].as_u64().context("it has no format number")?;
        ensure!(format <= Summary::FORMAT, FromNewerRelease);
        migrate(&mut record);
        Ok(serde_json::from_value(record)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The scores of real samples against other real samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Floor {
    pub scores: BTreeMap<String, f64>,
    /// How many stood in for generated ones, and how many they were compared with.
    pub samples: i64,
    pub real_samples: i64,
}

/// One kept set of generator weights on a plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapPoint {
    pub chain: i64,
    pub x: f64,
    pub y: f64,
}

/// One line of `metrics.jsonl`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub step: u64,
    pub critic_updates: u64,
    /// How often the critic has seen each training sample, on average.
    #[serde(default)]
    pub epochs: f64,
    /// Training time so far, without evaluation.
    pub seconds: f64,
    /// Losses and diagnostics.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "finite_values")]
    pub train: BTreeMap<String, f64>,
    /// The critic on training and held-out data, and the samples' diversity.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "finite_values")]
    pub fit: BTreeMap<String, f64>,
    /// Scores of the samples.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "finite_values")]
    pub eval: BTreeMap<String, f64>,
}

impl Line {
    /// Each line of a log, with what it holds. An editor may have left blank or damaged ones, and a kill half of one.
    pub fn each_in(log: &[u8]) -> impl Iterator<Item = (&[u8], Option<Line>)> {
        log.split_inclusive(|&byte| byte == b'\n')
            .map(|text| (text, serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)).ok()))
    }
}

/// JSON has no NaN or infinity. They are written as `null`, and read as absent.
fn finite_values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, f64>, D::Error> {
    let values = BTreeMap::<String, Option<f64>>::deserialize(deserializer)?;
    Ok(values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}
