//! A comparison as CSV, Markdown, LaTeX and plain text.

use std::collections::BTreeSet;
use std::iter::once;

use anyhow::Result;

use super::Comparison;
use super::table::{Cell, Table};
use crate::{Status, csv_text, scores, statistics, text};

/// The most lost runs that the terminal lists.
const MAX_LOST: usize = 10;
pub const SEPARATE: &str = "These variants differ in their data or in how they were scored, so they are ranked apart.";

/// A row for each run. `group` tells apart those that may not be ranked together.
pub fn results(comparison: &Comparison) -> Result<Vec<u8>> {
    let runs = comparison.entries.iter().flat_map(|entry| &entry.runs);
    let names: BTreeSet<&String> = runs.flat_map(|(_, run)| run.summary.scores.keys()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| scores::place(name));

    let mut rows = Vec::new();
    for (number, group) in (1..).zip(&comparison.groups) {
        for (row, (seed, run)) in group.rows.iter().flat_map(|row| row.runs.iter().map(move |run| (row, run))) {
            let summary = &run.summary;
            let status = if summary.status == Status::Running { Status::Stopped } else { summary.status };
            let mut cells = vec![row.entry.variant.name.clone(), seed.to_string(), status.to_string()];
            cells.push(format!("{:.3}", summary.seconds));
            cells.extend(names.iter().map(|name| exact(run.last(name).filter(|_| run.is_ok()))));
            cells.extend([summary.step, summary.critic_updates, number].map(|count| count.to_string()));
            cells.push(row.entry.variant.run_folder(*seed).display().to_string());
            rows.push(((row.entry.index, *seed), cells));
        }
    }
    rows.sort();
    let header = ["variant", "seed", "status", "seconds"].into_iter().chain(names.iter().map(|name| name.as_str()));
    let header = header.chain(["steps", "critic_updates", "group", "folder"]).map(String::from).collect();
    csv(once(header).chain(rows.into_iter().map(|(_, cells)| cells)))
}

/// A row for each variant and score, not rounded.
pub fn summary(comparison: &Comparison) -> Result<Vec<u8>> {
    let header = "group rank variant metric runs lost mean margin best_mean best_margin p_value seconds";
    let mut rows = vec![header.split(' ').map(String::from).collect()];
    for (number, (group, table)) in (1..).zip(comparison.groups.iter().zip(&comparison.tables)) {
        for (place, (row, shown)) in group.rows.iter().zip(&table.rows).enumerate() {
            for score in &group.scores {
                let (last, best) = (row.last(score), row.best(score));
                let rank = shown.rank.map(|rank| rank.to_string()).unwrap_or_default();
                let mut cells = vec![format!("{number}"), rank, shown.name.clone(), score.name.clone()];
                cells.extend([last.len(), row.runs.len() - last.len()].map(|count| count.to_string()));
                for values in [&last, &best] {
                    cells.extend([statistics::mean(values), statistics::margin(values)].map(exact));
                }
                cells.push(exact(statistics::welch(&group.rows[0].last(score), &last).filter(|_| place > 0)));
                cells.push(exact(statistics::mean(&row.each(|run| Some(run.summary.seconds)))));
                rows.push(cells);
            }
        }
    }
    csv(rows)
}

fn exact(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| csv_text(cell)))?;
    }
    Ok(writer.into_inner()?)
}

/// The header and the rows, with text put through `escape`, and each column's best put through `stress`.
fn grid(table: &Table, escape: fn(&str) -> String, stress: fn(String) -> String) -> Vec<Vec<String>> {
    let header = ["#", "Variant"].into_iter().chain(table.headings.iter().map(String::as_str));
    let header = header.chain(["Runs", "Against the best"]).map(escape).collect();
    let number = |cell: &Cell| if cell.leads { stress(escape(&cell.text())) } else { escape(&cell.text()) };
    let rows = table.rows.iter().map(|row| {
        let start = [row.rank.map_or("–".into(), |rank| rank.to_string()), escape(&row.name)];
        start.into_iter().chain(row.cells.iter().map(number)).chain([&row.runs, row.verdict].map(escape)).collect()
    });
    once(header).chain(rows).collect()
}

/// Whether a column of [`grid`] holds words, which go to the left.
fn holds_words(column: usize, columns: usize) -> bool {
    column == 1 || column + 2 >= columns
}

/// Pads the cells, so that the columns line up.
fn aligned(mut grid: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let columns = grid[0].len();
    for column in 0..columns {
        let width = grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for cell in grid.iter_mut().map(|row| &mut row[column]) {
            *cell = if holds_words(column, columns) { format!("{cell:width$}") } else { format!("{cell:>width$}") };
        }
    }
    grid
}

/// What was run, and whether it is ranked in parts.
fn preamble(comparison: &Comparison) -> String {
    let facts = comparison.facts().join("; ");
    if comparison.tables.len() > 1 { format!("{facts}. {SEPARATE}") } else { format!("{facts}.") }
}

pub fn terminal(comparison: &Comparison) -> String {
    let mut lines = vec![preamble(comparison)];
    for table in &comparison.tables {
        lines.extend([String::new(), table.data.clone()]);
        let rows = aligned(grid(table, str::to_owned, |text| text));
        lines.extend(rows.iter().map(|row| row.join("  ").trim_end().to_owned()));
        lines.extend([String::new(), table.finding.clone()]);
        lines.extend(table.warnings.iter().cloned());
    }
    let lost = comparison.lost_runs();
    lines.extend(lost.iter().take(MAX_LOST).cloned());
    if lost.len() > MAX_LOST {
        lines.push(format!("The report lists {} more lost runs.", lost.len() - MAX_LOST));
    }
    lines.join("\n")
}

pub fn markdown(comparison: &Comparison) -> String {
    let mut blocks = vec![format!("# {}", text::markdown(&comparison.plan.title)), preamble(comparison)];
    for table in &comparison.tables {
        let mut rows = aligned(grid(table, text::markdown, |text| format!("**{text}**")));
        let rule = rows[0].iter().enumerate().map(|(column, heading)| {
            let dashes = "-".repeat(heading.chars().count().max(2) - 1);
            if holds_words(column, rows[0].len()) { dashes + "-" } else { dashes + ":" }
        });
        rows.insert(1, rule.collect());
        blocks.push(format!("## {}", text::markdown(&table.data)));
        blocks.push(rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n"));
        blocks.extend(once(&table.finding).chain(&table.warnings).chain([&table.method]).map(|it| text::markdown(it)));
    }
    blocks.extend(comparison.lost_runs().iter().map(|line| format!("- {}", text::markdown(line))));
    blocks.join("\n\n") + "\n"
}

pub fn latex(comparison: &Comparison) -> String {
    let mut lines = vec![r"% Needs \usepackage{booktabs,graphicx}.".to_owned()];
    for table in &comparison.tables {
        let rows = aligned(grid(table, text::latex, |text| format!(r"\textbf{{{text}}}")));
        let columns = rows[0].len();
        let alignment: String = (0..columns).map(|at| if holds_words(at, columns) { 'l' } else { 'r' }).collect();
        let rows: Vec<String> = rows.iter().map(|row| format!(r"{} \\", row.join(" & "))).collect();
        let caption = format!("{}; {} {} {}", table.data, preamble(comparison), table.method, table.warnings.join(" "));
        lines.push(format!(
            "\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\resizebox{{\\linewidth}}{{!}}{{%\n\
             \\begin{{tabular}}{{{alignment}}}\n\\toprule\n{}\n\\midrule\n{}\n\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}",
            text::latex(caption.trim_end()),
            rows[0],
            rows[1..].join("\n"),
        ));
    }
    lines.join("\n") + "\n"
}
