//! One table that sums up the methods over several data sets.

use serde::Serialize;

use super::table::Table;
use crate::statistics;
use crate::verdict::Verdict;

#[derive(Serialize)]
pub struct Overview {
    /// Each data set, with the score that ranks it.
    pub headings: Vec<String>,
    /// By mean rank.
    pub rows: Vec<OverviewRow>,
}

#[derive(Serialize)]
pub struct OverviewRow {
    pub name: String,
    pub colour: String,
    /// Its score and verdict on each data set that it was run on.
    pub cells: Vec<Option<(String, Verdict)>>,
    /// Its mean place in the tables, if it is in all of them.
    pub mean_rank: Option<f64>,
}

impl Overview {
    pub const NOTE: &str =
        "Each cell has the data set's own ranking score and verdict. The mean rank only describes: it is not tested.";

    /// It exists once a method has been run in two tables that have scores.
    pub fn of(tables: &[Table]) -> Option<Self> {
        let tables: Vec<&Table> = tables.iter().filter(|table| table.columns[0].is_score).collect();
        let mut rows: Vec<OverviewRow> = Vec::new();
        for row in tables.iter().flat_map(|table| &table.rows) {
            if rows.iter().any(|other| other.name == row.name) {
                continue;
            }
            let places = tables.iter().map(|table| table.rows.iter().position(|other| other.name == row.name));
            let cells = places.clone().zip(&tables).map(|(place, table)| {
                place.map(|place| (table.columns[0].cells[place].text(), table.rows[place].verdict))
            });
            let ranks: Option<Vec<f64>> = places.map(|place| Some(place? as f64 + 1.0)).collect();
            rows.push(OverviewRow {
                name: row.name.clone(),
                colour: row.colour.clone(),
                cells: cells.collect(),
                mean_rank: ranks.and_then(|ranks| statistics::mean(&ranks)),
            });
        }
        rows.sort_by(|a, b| a.mean_rank.unwrap_or(f64::INFINITY).total_cmp(&b.mean_rank.unwrap_or(f64::INFINITY)));
        let headings = tables.iter().map(|table| format!("{}: {}", table.dataset, table.columns[0].heading));
        rows.iter()
            .any(|row| row.cells.iter().flatten().count() > 1)
            .then(|| Self { headings: headings.collect(), rows })
    }

    /// The header and the rows, as plain text.
    pub fn grid(&self) -> Vec<Vec<String>> {
        let header = ["Variant".into()].into_iter().chain(self.headings.clone()).chain(["Mean rank".into()]);
        let rows = self.rows.iter().map(|row| {
            let cells =
                row.cells.iter().map(|cell| cell.as_ref().map(|(score, verdict)| format!("{score}, {verdict}")));
            let cells = cells.chain([row.mean_rank.map(|rank| format!("{rank:.1}"))]);
            [row.name.clone()].into_iter().chain(cells.map(|cell| cell.unwrap_or("–".into()))).collect()
        });
        [header.collect()].into_iter().chain(rows).collect()
    }
}
