//! A comparison for a terminal, and as Markdown.

use std::iter::once;

use super::Comparison;
use super::overview::Overview;
use super::table::{Cell, Table};
use crate::text;

/// The most lost runs, and the most variants' differences, that the terminal lists.
const MAX_LISTED: usize = 10;

/// The header and the rows, with text put through `escape`, and each column's best put through `stress`.
fn grid(table: &Table, escape: fn(&str) -> String, stress: fn(String) -> String) -> Vec<Vec<String>> {
    let header = ["#", "Variant"].into_iter().chain(table.columns.iter().map(|column| column.heading.as_str()));
    let header = header.chain(["Runs", &table.effect_heading, table.verdict_heading]).map(escape).collect();
    let number = |cell: &Cell| if cell.leads { stress(escape(&cell.text())) } else { escape(&cell.text()) };
    let rows = table.rows.iter().enumerate().map(|(place, row)| {
        let start = [row.rank.map_or("–".into(), |rank| rank.to_string()), escape(&row.name)];
        let numbers = table.columns.iter().map(|column| number(&column.cells[place]));
        start
            .into_iter()
            .chain(numbers)
            .chain([&row.runs, &row.effect, &row.verdict.to_string()].map(|it| escape(it)))
            .collect()
    });
    let floor = table.floor.iter().map(|name| {
        let numbers = table.columns.iter().map(|column| column.floor.as_str());
        ["", name].into_iter().chain(numbers).chain([""; 3]).map(escape).collect()
    });
    once(header).chain(rows).chain(floor).collect()
}

/// Which columns of [`grid`] hold numbers, which go to the right.
fn numbers_of(table: &Table) -> impl Fn(usize) -> bool {
    let count = table.columns.len();
    move |column| column == 0 || (2..2 + count).contains(&column)
}

/// Pads the cells, so that the columns line up.
fn aligned(mut grid: Vec<Vec<String>>, holds_numbers: impl Fn(usize) -> bool) -> Vec<Vec<String>> {
    for column in 0..grid[0].len() {
        let width = grid.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for cell in grid.iter_mut().map(|row| &mut row[column]) {
            *cell = if holds_numbers(column) { format!("{cell:>width$}") } else { format!("{cell:width$}") };
        }
    }
    grid
}

/// What was run, and why it is ranked in parts.
fn preamble(comparison: &Comparison) -> String {
    let facts = comparison.facts().join("; ");
    comparison.why_apart().map_or(format!("{facts}."), |reason| format!("{facts}. {reason}"))
}

/// A line for each variant whose settings differ from the reference's.
pub fn differences(table: &Table) -> impl Iterator<Item = String> {
    let reference = table.reference().map_or("", |row| &row.name);
    let differing = table.rows.iter().filter(|row| !row.differences.is_empty());
    differing.map(move |row| format!("{} differs from {reference} in {}.", row.name, row.differences.join(", ")))
}

pub fn terminal(comparison: &Comparison) -> String {
    let draw = |grid: Vec<Vec<String>>| grid.into_iter().map(|row| row.join("  ").trim_end().to_owned());
    let mut lines = vec![preamble(comparison)];
    for table in &comparison.tables {
        lines.extend([String::new(), table.data.clone()]);
        lines.extend(draw(aligned(grid(table, str::to_owned, |text| text), numbers_of(table))));
        lines.extend([String::new(), table.finding.clone()]);
        lines.extend(table.warnings.iter().cloned().chain(differences(table).take(MAX_LISTED)));
    }
    if let Some(overview) = &comparison.overview {
        lines.extend([String::new(), "All data sets".into()]);
        lines.extend(draw(aligned(overview.grid(), |_| false)));
    }
    let lost = comparison.lost_runs();
    lines.extend(lost.iter().take(MAX_LISTED).cloned());
    if lost.len() > MAX_LISTED {
        lines.push(format!("The report lists {} more lost runs.", lost.len() - MAX_LISTED));
    }
    lines.join("\n")
}

pub fn markdown(comparison: &Comparison) -> String {
    let list = |lines: Vec<String>| {
        lines.iter().map(|line| format!("- {}", text::markdown(line))).collect::<Vec<_>>().join("\n")
    };
    let mut blocks = vec![format!("# {}", text::markdown(&comparison.plan.title)), preamble(comparison)];
    if let Some(overview) = &comparison.overview {
        let grid = overview.grid().into_iter().map(|row| row.iter().map(|cell| text::markdown(cell)).collect());
        blocks.extend(["## All data sets".into(), markdown_table(grid.collect(), |_| false), Overview::NOTE.into()]);
    }
    for table in &comparison.tables {
        blocks.push(format!("## {}", text::markdown(&table.data)));
        blocks.push(markdown_table(grid(table, text::markdown, |text| format!("**{text}**")), numbers_of(table)));
        blocks.extend(once(&table.finding).chain(&table.warnings).map(|it| text::markdown(it)));
        blocks.extend([list(differences(table).collect()), text::markdown(&table.method)]);
    }
    blocks.push(list(comparison.lost_runs()));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn markdown_table(grid: Vec<Vec<String>>, holds_numbers: impl Fn(usize) -> bool) -> String {
    let mut rows = aligned(grid, &holds_numbers);
    let rule = rows[0].iter().enumerate().map(|(column, heading)| {
        "-".repeat(heading.chars().count().max(2) - 1) + if holds_numbers(column) { ":" } else { "-" }
    });
    rows.insert(1, rule.collect());
    rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
}
