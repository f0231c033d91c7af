//! Runs the cases, and sums them up in a table for a bug report.

use std::fmt;
use std::time::{Duration, Instant};

use ganzoo_core::anyhow::{Error, Result, ensure};
use ganzoo_core::eval::Unavailable;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_engine::failure::{catching, describe};

/// Failures beyond these are only counted.
const MOST_LISTED: usize = 20;

/// A case that this machine lacks something for.
#[derive(Debug)]
pub struct Skipped(pub String);

/// Turns the lack of pretrained weights into a skip.
pub fn skip_if_unavailable(error: Error) -> Error {
    if error.is::<Unavailable>() { Error::msg(Skipped("its weights cannot be downloaded".into())) } else { error }
}

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Default)]
struct Row {
    check: &'static str,
    passed: usize,
    failed: usize,
    skipped: usize,
    /// The largest gap of a case that passed, as a share of its limit.
    closest: f64,
    time: Duration,
}

pub struct Table {
    words: Vec<String>,
    deadline: Instant,
    rows: Vec<Row>,
    failures: Vec<String>,
    skips: Vec<String>,
}

impl Table {
    /// It runs the cases that hold one of `words`, or all if there are none.
    pub fn new(words: Vec<String>, time: Duration) -> Self {
        Self { words, deadline: Instant::now() + time, rows: Vec::new(), failures: Vec::new(), skips: Vec::new() }
    }

    /// Runs one case of `check`. It gives its gap as a share of its limit.
    pub fn run(&mut self, check: &'static str, case: &str, work: impl FnOnce() -> Result<f64>) {
        let (name, start) = (format!("{check}: {case}"), Instant::now());
        if !self.words.is_empty() && !self.words.iter().any(|word| name.contains(word)) {
            return;
        }
        let outcome = catching(|| {
            ensure!(start < self.deadline, "the time ran out before it started");
            work()
        });
        let index = self.rows.iter().position(|row| row.check == check).unwrap_or_else(|| {
            self.rows.push(Row { check, ..Row::default() });
            self.rows.len() - 1
        });
        let row = &mut self.rows[index];
        row.time += start.elapsed();
        match outcome {
            Ok(share) => (row.passed, row.closest) = (row.passed + 1, row.closest.max(share)),
            Err(error) if error.is::<Skipped>() => {
                row.skipped += 1;
                self.skips.push(format!("{name}: {error}"));
            }
            Err(error) => {
                row.failed += 1;
                self.failures.push(format!("{name}: {}", describe(&error)));
            }
        }
    }

    /// Whether some case passed, and none failed.
    pub fn passed(&self) -> bool {
        self.failures.is_empty() && self.rows.iter().any(|row| row.passed > 0)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "| check | passed | failed | skipped | largest gap ÷ limit | seconds |\n|---|---|---|---|---|---|"
        )?;
        for Row { check, passed, failed, skipped, closest, time } in &self.rows {
            writeln!(out, "| {check} | {passed} | {failed} | {skipped} | {closest:.3} | {:.0} |", time.as_secs_f64())?;
        }
        writeln!(out)?;
        self.failures.iter().take(MOST_LISTED).try_for_each(|line| writeln!(out, "- FAILED {line}"))?;
        self.skips.iter().try_for_each(|line| writeln!(out, "- skipped {line}"))
    }
}

/// The distance from `expected` to `found`, over the length of `expected` or `least`, as a share of `limit`. It fails
/// past 1, and on a NaN.
pub fn gap(what: &str, expected: &Tensor, found: &Tensor, least: f64, limit: f64) -> Result<f64> {
    ensure!(expected.size() == found.size(), "{what} has shape {:?}, not {:?}", found.size(), expected.size());
    let [expected, found] = [expected, found].map(|tensor| tensor.to_device(Device::Cpu).to_kind(Kind::Double));
    let gap = (&found - &expected).norm().double_value(&[]) / expected.norm().double_value(&[]).max(least);
    ensure!(gap <= limit, "{what} is off by {gap:.1e}, and the limit is {limit:.0e}");
    Ok(gap / limit)
}

/// The largest [`gap`] among the numbers of two JSON objects of scores.
pub fn score_gap(expected: &serde_json::Value, found: &serde_json::Value, limit: f64) -> Result<f64> {
    let scores = expected.as_object().into_iter().flatten().filter_map(|(name, value)| Some((name, value.as_f64()?)));
    let gaps = scores.map(|(name, value)| {
        gap(&format!("`{name}`"), &value.into(), &found[name].as_f64().unwrap_or(f64::NAN).into(), 0.1, limit)
    });
    let gaps = gaps.collect::<Result<Vec<f64>>>()?;
    ensure!(!gaps.is_empty(), "there are no scores to compare");
    Ok(gaps.into_iter().fold(0.0, f64::max))
}
