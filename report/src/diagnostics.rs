//! Charts of what the objective, the samplers and the checks of a run logged.

use std::collections::{BTreeMap, BTreeSet};

use ganzoo_glossary::Logged;
use ganzoo_records::convergence::Convergence;
use serde_json::{Value, json};

use crate::curves::{Clock, MAX_POINTS, Part, curve};
use crate::folder::Run;
use crate::plots::Plot;
use crate::{Axis, Chart, Series};

/// What the engine itself logs, with a chart's title and how to read it.
const OWN: [(&str, &str, &str); 6] = [
    ("loss", "Loss", "What each player minimises. It does not measure the samples' quality."),
    (
        "fit-loss",
        "Critic's loss, by split",
        "The same fakes against training and held-out samples. A gap is overfitting.",
    ),
    ("fit-distance", "Critic's distance, by split", "The distance that the critic sees between real and fake."),
    (
        "fit-auc",
        "Critic's AUC, by split",
        "The chance that a real sample outscores a fake. At 0.5 the critic cannot tell.",
    ),
    (
        "fit-overfitting",
        "Overfitting",
        "The chance that a training sample outscores a held-out one. It should stay near 0.5.",
    ),
    (
        "fit-diversity",
        "Diversity",
        "How far apart samples are, beside real ones. Under 0.25 the generator has collapsed.",
    ),
];
const WEIGHT_MAP: &str = "Each point is one kept generator, on the two directions in which the kept weights vary most. \
    Chains that stay apart have found different solutions.";

/// A chart for each thing that `runs` of this `spec` logged, and the map of the first one's weights. The files' names
/// start with `prefix`.
pub fn all(prefix: &str, runs: &[&Run], spec: &Value) -> Vec<Plot> {
    // The log has `critic/loss` beside `generator/loss`, and `loss/train` beside `loss/held_out`.
    let of_players = grouped(runs, |line| &line.train, |player, name| (name.into(), player));
    let of_checks = grouped(runs, |line| &line.fit, |name, split| (format!("fit-{name}"), split));
    let plots = of_players.into_iter().chain(of_checks).map(|(name, series)| {
        let own = OWN.iter().find(|(own, ..)| *own == name).map(|&(name, title, note)| Logged::new(name, title, note));
        let known = own.as_ref().or(Logged::find(&name));
        let title = known.map_or_else(|| capitalised(&name), |known| known.title.into());
        let mut chart = Chart { title, x: Clock::Steps.axis(), y: Axis::default(), series };
        if let Some(option) = known.and_then(|known| known.target) {
            add_targets(&mut chart, spec, option);
        }
        Plot::new(&format!("{prefix}{name}"), known.map_or("", |known| known.note), chart)
    });
    let map = runs.first().and_then(|run| weight_map(run));
    plots.chain(map.map(|chart| Plot::new(&format!("{prefix}weight-map"), WEIGHT_MAP, chart))).collect()
}

/// A row for each family of quantities whose convergence the run measured.
pub fn convergence(run: &Run) -> Vec<Value> {
    let row = |it: &Convergence| {
        json!({
            "of": capitalised(&it.of),
            "draws": format!("{} × {}", it.chains, it.draws),
            "r_hat": format!("{:.2} ({:.2})", it.median_r_hat, it.worst_r_hat),
            "effective_size": format!("{:.0} ({:.0})", it.median_effective_size, it.least_effective_size),
            "reading": it.reading(),
        })
    };
    run.summary.convergence.iter().map(row).collect()
}

/// The curves of each chart, with the loss first. `split` makes the two halves of a key a chart's and a curve's name.
fn grouped(
    runs: &[&Run],
    part: Part,
    split: for<'a> fn(&'a str, &'a str) -> (String, &'a str),
) -> Vec<(String, Vec<Series>)> {
    let keys: BTreeSet<&String> = runs.iter().flat_map(|run| &run.lines).flat_map(|line| part(line).keys()).collect();
    let mut charts: BTreeMap<String, Vec<Series>> = BTreeMap::new();
    for key in keys {
        let (first, second) = key.split_once('/').unwrap_or((key, key));
        let (chart, name) = split(first, second);
        let style = Series::styled(&name.replace('_', " "), usize::from(matches!(name, "generator" | "held_out")));
        charts.entry(chart).or_default().push(curve(style, runs, part, key, Clock::Steps));
    }
    let mut charts = Vec::from_iter(charts);
    charts.sort_by_key(|(name, _)| !name.ends_with("loss"));
    charts
}

fn capitalised(name: &str) -> String {
    name.replace('_', " ").char_indices().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c }).collect()
}

/// Adds the value of `option` that each player's sampler aims for.
fn add_targets(chart: &mut Chart, spec: &Value, option: &str) {
    let [generator, critic] = ["sampler", "critic_sampler"].map(|key| spec[key][option].as_f64());
    let targets = match generator.zip(critic) {
        Some((generator, critic)) if generator != critic => {
            vec![("generator's target", generator), ("critic's target", critic)]
        }
        _ => Vec::from_iter(generator.or(critic).map(|target| ("target", target))),
    };
    targets.into_iter().for_each(|(name, target)| chart.add_level(name, target));
    chart.y.log = chart.series.iter().flat_map(|series| &series.points).all(|point| point[1] > 0.0);
}

/// Each chain's kept weights, joined in the order that they were kept.
fn weight_map(run: &Run) -> Option<Chart> {
    let mut chains: BTreeMap<i64, Vec<[f64; 2]>> = BTreeMap::new();
    for point in &run.summary.weight_map {
        chains.entry(point.chain).or_default().push([point.x, point.y]);
    }
    let series = chains.into_iter().map(|(chain, points)| Series {
        points: points.iter().copied().step_by(points.len().div_ceil(MAX_POINTS)).collect(),
        marked: true,
        ..Series::styled(&format!("chain {chain}"), chain as usize)
    });
    let (x, y) = (Axis::linear("first principal component"), Axis::linear("second component"));
    let chart = Chart { title: "Kept generator weights, by chain".into(), x, y, series: series.collect() };
    (run.summary.weight_map.len() > 1).then_some(chart)
}
