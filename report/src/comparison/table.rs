//! A group's ranking in words and rounded numbers, as every format shows it.

use serde::Serialize;

use super::ranking::{Group, Row};
use crate::scores::{self, Score};
use crate::statistics::{self, ALPHA};
use crate::{Status, palette, text};

const BEST: &str = "best";
const TIED: &str = "no detectable difference";

#[derive(Serialize)]
pub struct Table {
    pub data: String,
    /// Of the columns of numbers.
    pub headings: Vec<String>,
    pub rows: Vec<TableRow>,
    /// What the table shows, in a sentence or two.
    pub finding: String,
    /// What a reader must not miss.
    pub warnings: Vec<String>,
    /// How the numbers were made.
    pub method: String,
}

#[derive(Serialize)]
pub struct TableRow {
    pub rank: Option<usize>,
    pub name: String,
    pub index: usize,
    pub colour: String,
    pub cells: Vec<Cell>,
    /// `4/5`, with what became of the rest.
    pub runs: String,
    pub is_whole: bool,
    /// How it stands against the best.
    pub verdict: &'static str,
    pub p_value: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Cell {
    pub mean: String,
    pub margin: Option<String>,
    /// Whether it is the best mean of its column.
    pub leads: bool,
    pub drops_modes: bool,
}

impl Cell {
    fn plain(text: Option<String>) -> Self {
        Self { mean: text.unwrap_or("–".into()), ..Self::default() }
    }

    fn of(score: &Score, values: &[f64]) -> Self {
        let Some(mean) = statistics::mean(values) else { return Self::plain(None) };
        let margin = statistics::margin(values);
        // Three digits of the mean, or two if its margin is wide.
        let scale = if score.is_count() { 10.0 } else { mean.abs().max(10.0 * margin.unwrap_or(0.0).min(mean.abs())) };
        let margin = margin.map(|margin| text::number(margin, scale));
        Self { mean: text::number(mean, scale), margin, ..Self::default() }
    }

    pub fn text(&self) -> String {
        self.margin.as_ref().map_or_else(|| self.mean.clone(), |margin| format!("{} ± {margin}", self.mean))
    }
}

impl Table {
    pub fn of(group: &Group) -> Self {
        let columns = columns(group);
        let headings = columns.iter().map(|(heading, _)| heading.clone()).collect();
        let mut columns: Vec<_> = columns.into_iter().map(|(_, cells)| cells.into_iter()).collect();
        let rows = group.rows.iter().enumerate().map(|(place, row)| {
            let is_scored = group.scores.first().is_some_and(|score| !row.last(score).is_empty());
            let p_value = group.p_value(row).filter(|_| place > 0);
            TableRow {
                rank: is_scored.then_some(place + 1),
                name: row.entry.variant.name.clone(),
                index: row.entry.index,
                colour: palette::css(row.entry.index),
                cells: columns.iter_mut().filter_map(Iterator::next).collect(),
                runs: tally(row),
                is_whole: row.finished().len() == row.runs.len(),
                verdict: match p_value {
                    _ if !is_scored => "not ranked",
                    _ if place == 0 => BEST,
                    None => "too few seeds to tell",
                    Some(p_value) if p_value < ALPHA => "worse",
                    Some(_) => TIED,
                },
                p_value: p_value.map(|p| if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }),
            }
        });
        let rows: Vec<TableRow> = rows.collect();

        let summary = group.witness.map(|run| &run.summary);
        let source = group.rows[0].entry.spec()["data"]["type"].as_str().unwrap_or("data");
        let mut warnings = Vec::from_iter(summary.and_then(|summary| scores::caveat(&summary.protocol, &group.scores)));
        if rows.iter().any(|row| !row.is_whole && row.rank.is_some()) {
            warnings.push("Means are over finished runs only, which flatters a variant that lost some.".into());
        }
        for row in group
            .rows
            .iter()
            .filter(|row| row.finished().iter().any(|run| Some(run.summary.steps) != row.entry.steps()))
        {
            warnings.push(format!(
                "A run of {} was resumed to another length, so it is off budget.",
                row.entry.variant.name
            ));
        }
        Self {
            data: summary.map_or(source.into(), |summary| format!("{source}: {}", summary.data)),
            finding: [ranking_in_words(group, &rows), modes_in_words(group)].concat().trim_end().into(),
            method: method(group),
            headings,
            rows,
            warnings,
        }
    }
}

fn columns(group: &Group) -> Vec<(String, Vec<Cell>)> {
    let each = |cell: &dyn Fn(&Row) -> Cell| group.rows.iter().map(cell).collect::<Vec<_>>();
    let mut columns: Vec<_> = group.scores.iter().map(|score| (score.title(), score_cells(group, score))).collect();
    if let Some(score) = group.scores.first().filter(|score| !scores::reads_held_out_labels(&score.name)) {
        let heading = format!("Best {}", scores::heading(&score.name));
        columns.insert(1, (heading, each(&|row| Cell::of(score, &row.best(score)))));
    }
    let steps = |row: &Row| row.entry.steps();
    if group.rows.iter().any(|row| steps(row) != steps(&group.rows[0])) {
        columns.push(("Steps".into(), each(&|row| Cell::plain(steps(row).map(text::grouped)))));
    }
    let seconds = |row: &Row| statistics::mean(&row.each(|run| Some(run.summary.seconds)));
    columns.push(("Time".into(), each(&|row| Cell::plain(seconds(row).map(text::duration)))));
    columns
}

fn score_cells(group: &Group, score: &Score) -> Vec<Cell> {
    let mean = |row: &Row| statistics::mean(&row.last(score));
    let best = group.rows.iter().map(mean).min_by(|a, b| score.order(*a, *b)).flatten();
    let cell = |row: &Row| Cell {
        leads: best.is_some() && mean(row) == best,
        drops_modes: score.name == scores::MODES && seeds_that_drop_modes(row) > 0,
        ..Cell::of(score, &row.last(score))
    };
    group.rows.iter().map(cell).collect()
}

pub fn seeds_that_drop_modes(row: &Row) -> usize {
    let all = row.entry.variant.modes.unwrap_or(0) as f64;
    row.each(|run| run.last(scores::MODES)).into_iter().filter(|covered| *covered < all).count()
}

fn tally(row: &Row) -> String {
    let count = |status| row.runs.iter().filter(|(_, run)| run.summary.status == status).count();
    let lost = [
        (count(Status::Diverged), "diverged"),
        (count(Status::Failed), "failed"),
        (count(Status::Running) + count(Status::Stopped), "unfinished"),
    ];
    let lost = lost.into_iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!(", {count} {fate}"));
    format!("{}/{}{}", count(Status::Ok), row.runs.len(), lost.collect::<String>())
}

fn ranking_in_words(group: &Group, rows: &[TableRow]) -> String {
    let (Some(score), [best, rest @ ..]) = (group.scores.first(), rows) else { return "No run has a score. ".into() };
    let rest: Vec<&TableRow> = rest.iter().filter(|row| row.rank.is_some()).collect();
    let tied: Vec<&str> = rest.iter().filter(|row| row.verdict == TIED).map(|row| row.name.as_str()).collect();
    let standing = match () {
        _ if rest.is_empty() => return String::new(),
        _ if !tied.is_empty() => format!("with {TIED} from {}", listed(&tied)),
        _ if rest.iter().any(|row| row.p_value.is_none()) => {
            "but there are too few seeds to tell it from chance".into()
        }
        _ => "and every other variant is detectably worse".into(),
    };
    format!("{} has the best mean {}, {standing}. ", best.name, scores::heading(&score.name))
}

fn modes_in_words(group: &Group) -> String {
    let has_modes = group.scores.iter().any(|score| score.name == scores::MODES);
    let Some(all) = group.rows[0].entry.variant.modes.filter(|_| has_modes) else { return String::new() };
    let dropping = group.rows.iter().filter(|row| seeds_that_drop_modes(row) > 0);
    match dropping.map(|row| row.entry.variant.name.as_str()).collect::<Vec<_>>()[..] {
        [] => format!("Every finished run covers all {all} modes."),
        [only] => format!("{only} drops some of the {all} modes."),
        ref each if each.len() == group.rows.len() => format!("Every variant drops some of the {all} modes."),
        ref several => format!("{} drop some of the {all} modes.", listed(several)),
    }
}

fn listed(names: &[&str]) -> String {
    match names {
        [a, b, c, _, _, ..] => format!("{a}, {b}, {c} and {} others", names.len() - 3),
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn method(group: &Group) -> String {
    let mut method = "Mean ± 95% t interval over seeds, at the last checkpoint.".to_owned();
    if let Some(score) = group.scores.first() {
        let heading = scores::heading(&score.name);
        if !scores::reads_held_out_labels(&score.name) {
            method += &format!(" Best {heading} takes each run's best checkpoint, so it is optimistic.");
        }
        method += &format!(" Each variant's {heading} is tested against the best by Welch's test at 5%, uncorrected.");
    }
    method += " Time is for training one run, without evaluation.";
    let protocol = group.witness.map(|run| scores::describe_protocol(&run.summary.protocol)).unwrap_or_default();
    if protocol.is_empty() { method } else { format!("{method} Protocol: {protocol}.") }
}
