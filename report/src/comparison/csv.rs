//! A comparison as CSV files, with nothing rounded.

use std::collections::BTreeSet;
use std::iter::once;

use anyhow::Result;

use super::Comparison;
use crate::text::{self, exact};
use crate::verdict::Scale;
use crate::{Status, scores, statistics};

/// A row for each run. `group` tells apart those that may not be ranked together.
pub fn results(comparison: &Comparison) -> Result<Vec<u8>> {
    let runs = comparison.entries.iter().flat_map(|entry| &entry.runs);
    let names: BTreeSet<&String> = runs.flat_map(|(_, run)| run.summary.scores.keys()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| scores::column(name));

    let mut rows = Vec::new();
    for (number, group) in (1..).zip(&comparison.groups) {
        for (row, (seed, run)) in group.rows.iter().flat_map(|row| row.runs.iter().map(move |run| (row, run))) {
            let (summary, variant) = (&run.summary, row.entry.variant);
            let status = if summary.status == Status::Running { Status::Stopped } else { summary.status };
            let mut cells = vec![variant.name.clone(), seed.to_string(), status.to_string()];
            cells.push(format!("{:.3}", summary.seconds));
            cells.extend(names.iter().map(|name| exact(run.last(name).filter(|_| run.is_ok()))));
            cells.extend([summary.step, summary.critic_updates, number].map(|count| count.to_string()));
            cells.extend([
                variant.run_folder(*seed).display().to_string(),
                variant.method.clone(),
                variant.dataset.clone(),
            ]);
            cells.push(summary.flags.iter().map(|flag| flag.label()).collect::<Vec<_>>().join("; "));
            rows.push(((row.entry.index, *seed), cells));
        }
    }
    rows.sort();
    let header = ["variant", "seed", "status", "seconds"].into_iter().chain(names.iter().map(|name| name.as_str()));
    let header = header.chain("steps critic_updates group folder method dataset flags".split(' '));
    text::csv(once(header.map(String::from).collect()).chain(rows.into_iter().map(|(_, cells)| cells)))
}

/// A row for each variant and score. Only those of the ranking score have a test.
pub fn summary(comparison: &Comparison) -> Result<Vec<u8>> {
    let header = "group rank variant metric runs lost mean margin best_mean best_margin p_value seconds \
                  verdict scale effect effect_low effect_high real_data method dataset";
    let mut rows = vec![header.split(' ').map(String::from).collect()];
    for (number, (group, table)) in (1..).zip(comparison.groups.iter().zip(&comparison.tables)) {
        for ((row, shown), standing) in group.rows.iter().zip(&table.rows).zip(&group.standings) {
            let variant = row.entry.variant;
            for (column, score) in group.scores.iter().enumerate() {
                let standing = (column == 0).then_some(standing);
                let (rank, finished) =
                    (shown.rank.map(|rank| rank as f64), row.each(|run| run.last(&score.name)).len());
                let mut cells = vec![format!("{number}"), exact(rank), variant.name.clone(), score.name.clone()];
                cells.extend([finished, row.runs.len() - finished].map(|count| count.to_string()));
                for values in [group.last(row, score), row.best(score)] {
                    cells.extend([statistics::mean(&values), statistics::margin(&values)].map(exact));
                }
                cells.push(exact(standing.and_then(|it| it.p_value)));
                cells.push(exact(statistics::mean(&row.each(|run| Some(run.summary.seconds)))));

                let scale = if group.scale == Scale::Ratio { "ratio" } else { "difference" };
                cells.extend(standing.map(|it| [it.verdict.to_string(), scale.into()]).unwrap_or_default());
                let [low, high] = standing.and_then(|it| it.interval).map_or([None; 2], |ends| ends.map(Some));
                let floor = group.floor().and_then(|floor| floor.scores.get(&score.name).copied());
                cells.extend([standing.and_then(|it| it.estimate), low, high, floor].map(exact));
                cells.extend([variant.method.clone(), variant.dataset.clone()]);
                rows.push(cells);
            }
        }
    }
    text::csv(rows)
}
