//! Curves over training, averaged over seeds.

use std::collections::BTreeMap;

use crate::folder::Run;
use crate::plots::Plot;
use crate::scores::{self, Score};
use crate::{Axis, Chart, Floor, Line, Series, statistics};

/// Longer curves are averaged down to this many points.
pub const MAX_POINTS: usize = 100;
/// A cost that spans this factor is drawn on a log axis.
const LOG_SPAN: f64 = 20.0;

/// What runs along the x axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Steps,
    Seconds,
}

impl Clock {
    pub fn axis(self) -> Axis {
        Axis::linear(if self == Clock::Steps { "generator steps" } else { "seconds of training" })
    }
}

/// One of the groups of numbers in a line of the log.
pub type Part = fn(&Line) -> &BTreeMap<String, f64>;

/// The mean of one logged value over `runs`, in a band from the lowest run to the highest.
pub fn curve(style: Series, runs: &[&Run], part: Part, key: &str, clock: Clock) -> Series {
    let mut steps: BTreeMap<u64, (Vec<f64>, Vec<f64>)> = BTreeMap::new();
    for line in runs.iter().flat_map(|run| &run.lines) {
        if let Some(&value) = part(line).get(key) {
            let (times, values) = steps.entry(line.step).or_default();
            times.push(if clock == Clock::Steps { line.step as f64 } else { line.seconds });
            values.push(value);
        }
    }
    // A run that was stopped has a line that the others lack, where the mean would jump to its value.
    let reaching = |step: u64| runs.iter().filter(|run| run.lines.last().is_some_and(|last| last.step >= step)).count();
    steps.retain(|&step, (_, values)| values.len() == reaching(step));
    let mean = |values: &[f64]| statistics::mean(values).unwrap_or(f64::NAN);
    let rows = steps.values().map(|(times, values)| {
        let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().fold(f64::NAN, pick);
        [mean(times), mean(values), extreme(f64::min), extreme(f64::max)]
    });
    let rows: Vec<[f64; 4]> = rows.collect();
    let pooled = rows.chunks(rows.len().div_ceil(MAX_POINTS).max(1)).map(|chunk| {
        let [x, y, low, high] =
            [0, 1, 2, 3].map(|at| chunk.iter().map(|row| row[at]).sum::<f64>() / chunk.len() as f64);
        ([x, y], [low, high])
    });
    let (points, band) = pooled.unzip();
    Series { points, band: if runs.len() > 1 { band } else { Vec::new() }, ..style }
}

/// One score over training, with a line for each style and its runs. The file's name starts with `prefix`.
pub fn score(prefix: &str, score: &Score, lines: &[(Series, Vec<&Run>)], floor: Option<&Floor>, clock: Clock) -> Plot {
    let series = lines.iter().map(|(style, runs)| curve(style.clone(), runs, |line| &line.eval, &score.name, clock));
    let mut chart = Chart { title: score.title(), x: clock.axis(), y: Axis::default(), series: series.collect() };
    let values = || chart.series.iter().flat_map(|it| it.points.iter().map(|point| point[1]).chain(it.band.concat()));
    let (low, high) = (values().fold(f64::NAN, f64::min), values().fold(f64::NAN, f64::max));
    chart.y.log = score.lower_is_better && low > 0.0 && high > LOG_SPAN * low;
    if let Some(&level) = floor.and_then(|floor| floor.scores.get(&score.name)).filter(|it| !chart.y.log || **it > 0.0)
    {
        chart.add_level("real data", level);
    }
    let by = if clock == Clock::Steps { "steps" } else { "time" };
    Plot::new(&format!("{prefix}{}-by-{by}", score.name), scores::meaning(&score.name), chart)
}
