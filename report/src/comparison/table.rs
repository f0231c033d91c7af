//! A group's ranking in rounded numbers, as every format shows it.

use serde::Serialize;

use super::findings;
use super::ranking::{Group, Row};
use crate::scores::{self, Score};
use crate::verdict::{Scale, Standing, Verdict};
use crate::{Flag, Status, palette, settings, statistics, text};

#[derive(Serialize)]
pub struct Table {
    /// What the data set is called.
    pub dataset: String,
    /// The same, with its size.
    pub data: String,
    pub columns: Vec<Column>,
    pub rows: Vec<TableRow>,
    /// What the row of real data is called, if there is one.
    pub floor: Option<String>,
    /// The headings of the last two columns.
    pub effect_heading: String,
    pub verdict_heading: &'static str,
    /// What the table shows, in a sentence or two.
    pub finding: String,
    /// What a reader must not miss.
    pub warnings: Vec<String>,
    /// How the numbers were made.
    pub method: String,
}

/// A column of numbers.
#[derive(Serialize)]
pub struct Column {
    pub heading: String,
    pub meaning: &'static str,
    /// Whether it holds a score at the last checkpoint.
    pub is_score: bool,
    /// One for each row.
    pub cells: Vec<Cell>,
    /// What real data scores, or nothing.
    pub floor: String,
}

#[derive(Serialize)]
pub struct TableRow {
    pub rank: Option<usize>,
    pub name: String,
    pub colour: String,
    /// `4/5`, with what became of the rest.
    pub runs: String,
    pub is_whole: bool,
    /// Its ratio to the reference or its difference from it, with the interval.
    pub effect: String,
    pub verdict: Verdict,
    pub p_value: Option<String>,
    /// Each fault that its runs were flagged for, with how many.
    pub flags: Vec<String>,
    /// Each setting in which it differs from the reference.
    pub differences: Vec<String>,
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
        let rows: Vec<TableRow> = (0..group.rows.len()).map(|place| TableRow::of(group, place)).collect();
        let entry = group.rows[0].entry;
        let source = entry.spec()["data"]["type"].as_str().unwrap_or("data");
        let dataset = if entry.variant.dataset.is_empty() { source } else { &entry.variant.dataset };
        let has_control = rows.iter().any(|row| row.verdict == Verdict::Control);
        let effect = if group.scale == Scale::Ratio { "Ratio" } else { "Difference" };
        Self {
            dataset: dataset.into(),
            data: group.example().map_or(dataset.into(), |run| format!("{dataset}: {}", run.summary.data)),
            columns: columns(group),
            floor: group.floor().filter(|floor| !floor.scores.is_empty()).map(|_| "real data".into()),
            effect_heading: format!("{effect} (95% interval)"),
            verdict_heading: if has_control { "Against the control" } else { "Against the best" },
            finding: findings::finding(group, &rows),
            warnings: findings::warnings(group, &rows),
            method: findings::method(group),
            rows,
        }
    }

    /// The row that the others are tested against.
    pub fn reference(&self) -> Option<&TableRow> {
        self.rows.iter().find(|row| matches!(row.verdict, Verdict::Best | Verdict::Control))
    }
}

impl TableRow {
    fn of(group: &Group, place: usize) -> Self {
        let (row, standing) = (&group.rows[place], group.standings.get(place));
        let is_scored = group.scores.first().is_some_and(|score| !group.last(row, score).is_empty());
        let finished = row.finished();
        let flags = Flag::ALL.into_iter().filter_map(|flag| {
            let count = finished.iter().filter(|run| run.summary.flags.contains(&flag)).count();
            (count > 0).then(|| format!("{} on {count} of {}", flag.label(), text::counted(finished.len(), "seed")))
        });
        let reference = group.reference.map(|reference| group.rows[reference].entry.spec());
        let p_value = standing.and_then(|standing| standing.p_value).filter(|_| is_scored);
        Self {
            rank: is_scored.then_some(place + 1),
            name: row.entry.variant.method.clone(),
            colour: palette::css(row.entry.colour),
            runs: tally(row),
            is_whole: finished.len() == row.runs.len(),
            effect: standing.filter(|_| is_scored).and_then(|it| effect(it, group.scale)).unwrap_or_default(),
            verdict: standing.map_or(Verdict::TooFewSeeds, |standing| standing.verdict),
            p_value: p_value.map(|p| if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") }),
            flags: flags.collect(),
            differences: reference.map(|reference| settings::beside(row.entry.spec(), reference)).unwrap_or_default(),
        }
    }
}

fn effect(standing: &Standing, scale: Scale) -> Option<String> {
    let estimate = standing.estimate?;
    let widest = standing.interval.iter().flatten().fold(estimate.abs(), |widest, end| widest.max(end.abs()));
    let show = |value: f64| match scale {
        Scale::Ratio => text::number(value, if (0.1..1.0).contains(&value) { 1.0 } else { value }),
        Scale::Difference => format!("{}{}", if value < 0.0 { '−' } else { '+' }, text::number(value.abs(), widest)),
    };
    let interval = standing.interval.map(|[low, high]| format!(" ({} to {})", show(low), show(high)));
    Some(show(estimate) + &interval.unwrap_or_default())
}

fn columns(group: &Group) -> Vec<Column> {
    let other = |heading: &str, meaning, cell: &dyn Fn(&Row) -> Cell| Column {
        heading: heading.into(),
        meaning,
        is_score: false,
        cells: group.rows.iter().map(cell).collect(),
        floor: String::new(),
    };
    let mut columns: Vec<Column> = group.scores.iter().map(|score| score_column(group, score)).collect();
    if let Some(score) = group.scores.first().filter(|score| !scores::reads_held_out_labels(&score.name)) {
        let heading = format!("Best {}", findings::in_sentence(score));
        let meaning = "The ranking score at each finished run's best checkpoint, which is optimistic.";
        columns.insert(1, other(&heading, meaning, &|row| Cell::of(score, &row.best(score))));
    }
    let steps = |row: &Row| row.entry.steps();
    if group.rows.iter().any(|row| steps(row) != steps(&group.rows[0])) {
        columns.push(other("Steps", "Generator updates.", &|row| Cell::plain(steps(row).map(text::grouped))));
    }
    let seconds = |row: &Row| statistics::mean(&row.each(|run| Some(run.summary.seconds)));
    let meaning = "The time to train one run, without evaluation.";
    columns.push(other("Time", meaning, &|row| Cell::plain(seconds(row).map(text::duration))));
    columns
}

fn score_column(group: &Group, score: &Score) -> Column {
    let mean = |row: &Row| statistics::mean(&group.last(row, score));
    let best = group.rows.iter().map(mean).min_by(|a, b| score.order(*a, *b)).flatten();
    let is_shared = group.rows.iter().all(|row| mean(row) == best);
    let cell = |row: &Row| Cell {
        leads: !is_shared && mean(row) == best,
        drops_modes: score.covers_modes() && findings::seeds_that_drop_modes(row) > 0,
        ..Cell::of(score, &group.last(row, score))
    };
    let floor = group.floor().and_then(|floor| floor.scores.get(&score.name));
    Column {
        heading: score.title(),
        meaning: scores::meaning(&score.name),
        is_score: true,
        cells: group.rows.iter().map(cell).collect(),
        floor: floor.map(|&value| Cell::of(score, &[value]).mean).unwrap_or_default(),
    }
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
