//! A comparison's tables, short enough for a paper. What does not fit stands in comments.

use std::iter::once;

use super::table::Table;
use super::{Comparison, plain};
use crate::text;

/// The ranking score, and the next one.
const SCORES: usize = 2;

pub fn tables(comparison: &Comparison) -> String {
    let mut parts = vec![r"% Needs \usepackage{booktabs,graphicx}.".to_owned()];
    if let Some(overview) = &comparison.overview {
        let caption =
            format!("{}. Each cell has the mean ± 95% interval, and the verdict.", comparison.facts().join("; "));
        let grid = overview.grid().into_iter().map(|row| row.iter().map(|cell| text::latex(cell)).collect());
        parts.push(float(&caption, &format!("l{}r", "l".repeat(overview.headings.len())), grid.collect(), None));
    }
    for (table, group) in comparison.tables.iter().zip(&comparison.groups) {
        let details = once(table.method.clone()).chain(plain::differences(table));
        parts.extend(details.map(|line| format!("% {}", line.replace(char::is_control, " "))));
        parts.push(ranking(table, &comparison.facts_of_group(group).join("; ")));
    }
    parts.join("\n") + "\n"
}

fn ranking(table: &Table, facts: &str) -> String {
    let columns: Vec<_> = table.columns.iter().filter(|column| column.is_score).take(SCORES).collect();
    let header = once("Variant").chain(columns.iter().map(|column| column.heading.as_str()));
    let header = header.chain([&table.effect_heading, table.verdict_heading]).map(text::latex).collect();
    let rows = table.rows.iter().enumerate().map(|(place, row)| {
        let numbers = columns.iter().map(|column| &column.cells[place]).map(|cell| match text::latex(&cell.text()) {
            text if cell.leads => format!(r"\textbf{{{text}}}"),
            text => text,
        });
        let name = if row.is_whole { row.name.clone() } else { format!("{} ({})", row.name, row.runs) };
        once(text::latex(&name))
            .chain(numbers)
            .chain([&row.effect, &row.verdict.to_string()].map(|it| text::latex(it)))
            .collect()
    });
    let floor = table.floor.as_ref().map(|name| {
        once(name.as_str())
            .chain(columns.iter().map(|column| column.floor.as_str()))
            .chain([""; 2])
            .map(text::latex)
            .collect()
    });
    let method = "Mean ± 95% interval over seeds. Verdicts are corrected for all tests (Bonferroni).";
    let caption = format!("{}; {facts}. {method} {}", table.data, table.warnings.join(" "));
    float(&caption, &format!("l{}ll", "r".repeat(columns.len())), once(header).chain(rows).collect(), floor)
}

/// A table of a header and rows that are escaped already, which shrinks only if it is wider than the text.
fn float(caption: &str, alignment: &str, grid: Vec<Vec<String>>, last_row: Option<Vec<String>>) -> String {
    let line = |row: &Vec<String>| format!(r"{} \\", row.join(" & "));
    let mut lines = vec![
        r"\begin{table}".into(),
        r"\centering\small".into(),
        format!(r"\caption{{{}}}", text::latex(caption.trim_end())),
        r"\smallskip".into(),
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%".into(),
        format!(r"\begin{{tabular}}{{{alignment}}}"),
        r"\toprule".into(),
        line(&grid[0]),
        r"\midrule".into(),
    ];
    lines.extend(grid[1..].iter().map(line));
    lines.extend(last_row.iter().flat_map(|row| [r"\midrule".into(), line(row)]));
    lines.extend([r"\bottomrule", r"\end{tabular}}", r"\end{table}"].map(String::from));
    lines.join("\n")
}
