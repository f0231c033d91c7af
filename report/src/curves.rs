//! Curves over training, averaged over seeds.

use std::collections::{BTreeMap, BTreeSet};

use crate::folder::Run;
use crate::scores::Score;
use crate::{Axis, Chart, Line, Series, line_chart, statistics};

/// Longer curves are averaged down to this many points.
const MAX_POINTS: usize = 100;
/// A cost that spans this factor is drawn on a log axis.
const LOG_SPAN: f64 = 20.0;
/// Logged names, and how a chart is titled. Others keep their names.
const TITLES: [(&str, &str); 5] = [
    ("loss", "Loss"),
    ("lambda", "Multiplier λ"),
    ("omega", "Constraint Ω"),
    ("ipm", "IPM"),
    ("kinetic_temperature", "Kinetic temperature"),
];

/// What runs along the x axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Steps,
    Seconds,
}

impl Clock {
    fn axis(self) -> Axis {
        Axis::linear(if self == Clock::Steps { "generator steps" } else { "seconds of training" })
    }
}

type Part = fn(&Line) -> &BTreeMap<String, f64>;

/// The mean of one logged value over `runs`, in a band from the lowest run to the highest.
fn curve(runs: &[&Run], part: Part, key: &str, clock: Clock) -> Series {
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
    Series { points, band: if runs.len() > 1 { band } else { Vec::new() }, ..Series::default() }
}

/// One score over training, with a line for each `(colour, runs)`.
pub fn score(score: &Score, lines: &[(usize, Vec<&Run>)], clock: Clock) -> String {
    let series = lines
        .iter()
        .map(|(colour, runs)| Series { colour: Some(*colour), ..curve(runs, |line| &line.eval, &score.name, clock) });
    let series: Vec<Series> = series.collect();
    let values = || series.iter().flat_map(|series| &series.points).map(|point| point[1]);
    let (low, high) = (values().fold(f64::NAN, f64::min), values().fold(f64::NAN, f64::max));
    let y = Axis { name: String::new(), log: score.lower_is_better && low > 0.0 && high > LOG_SPAN * low };
    line_chart(&Chart { title: score.title(), x: clock.axis(), y, series })
}

/// A chart for each thing that the objective and the samplers logged, and for the critic on held-out data.
pub fn diagnostics(runs: &[&Run]) -> Vec<String> {
    // The log has `critic/loss` beside `generator/loss`, and `loss/train` beside `loss/held_out`.
    let mut charts = grouped(runs, |line| &line.train, |player, name| (title(name), player));
    charts.extend(grouped(runs, |line| &line.fit, |name, split| (format!("Critic's {name}, by split"), split)));
    charts
}

/// A chart for each title that `split` makes of the two halves of a key.
fn grouped(runs: &[&Run], part: Part, split: for<'a> fn(&'a str, &'a str) -> (String, &'a str)) -> Vec<String> {
    let keys: BTreeSet<&String> = runs.iter().flat_map(|run| &run.lines).flat_map(|line| part(line).keys()).collect();
    let mut charts: BTreeMap<(bool, String), Vec<Series>> = BTreeMap::new();
    for key in keys {
        let (first, second) = key.split_once('/').unwrap_or(("", key));
        let (title, name) = split(first, second);
        let colour = Some(usize::from(matches!(name, "generator" | "held_out")));
        let series = Series { name: name.replace('_', " "), colour, ..curve(runs, part, key, Clock::Steps) };
        charts.entry((second != "loss", title)).or_default().push(series);
    }
    let draw = |((_, title), series)| line_chart(&Chart { title, x: Clock::Steps.axis(), y: Axis::default(), series });
    charts.into_iter().map(draw).collect()
}

fn title(name: &str) -> String {
    let capitalise = |(at, c): (usize, char)| if at == 0 { c.to_ascii_uppercase() } else { c };
    let known = TITLES.iter().find(|(known, _)| *known == name);
    known.map_or_else(|| name.replace('_', " ").char_indices().map(capitalise).collect(), |(_, title)| (*title).into())
}

/// Each chain's kept weights, joined in the order that they were kept.
pub fn weight_map(run: &Run) -> Option<String> {
    let mut chains: BTreeMap<i64, Vec<[f64; 2]>> = BTreeMap::new();
    for point in &run.summary.weight_map {
        chains.entry(point.chain).or_default().push([point.x, point.y]);
    }
    let series = chains.into_iter().map(|(chain, points)| Series {
        points: points.iter().copied().step_by(points.len().div_ceil(MAX_POINTS)).collect(),
        marked: true,
        colour: Some(chain as usize),
        ..Series::default()
    });
    let (x, y) = (Axis::linear("first principal component"), Axis::linear("second"));
    let chart = Chart { title: "Kept generator weights, by chain".into(), x, y, series: series.collect() };
    (run.summary.weight_map.len() > 1).then(|| line_chart(&chart))
}
