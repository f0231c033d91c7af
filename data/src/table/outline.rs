//! What the top of a table says about the rest: its separator, its titles and its header.

use std::io::Read;

use ganzoo_core::prelude::*;

use super::TableSpec;
use super::number::{Decimal, is_missing, is_number};
use super::rows::{Row, Rows, Separator};
use super::text::without_guard;
use crate::splits::numbered_columns;

/// The form is judged from this many rows, within this many bytes.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: u64 = 4 << 20;
/// Fewer rows say too little of what a column's numbers are like.
const FEWEST_TO_JUDGE: usize = 5;
/// Evenly spaced numbers from here up, such as years, are seldom a row of data. Smaller ones often are.
const LEAST_SCALE: f64 = 100.0;

/// The form of a table.
pub struct Outline {
    pub separator: Separator,
    /// How many rows stand above the table.
    pub titles: usize,
    /// The header's cells, if there is one.
    pub header: Option<Vec<String>>,
    /// Each column's name. It is empty for a column that is empty or that numbers the rows.
    pub names: Vec<String>,
}

impl Outline {
    pub fn of(spec: &TableSpec) -> Result<Self> {
        let mut top = Vec::new();
        spec.text()?.take(SAMPLE_BYTES).read_to_end(&mut top)?;
        ensure!(!top.contains(&0), "it is not a text file; save it as CSV UTF-8");
        let (separator, rows) = split(&top, spec)?;
        ensure!(!rows.is_empty(), "it has no rows");

        let mut widths: Vec<usize> = rows.iter().filter(|row| has_numbers(row)).map(|row| row.cells.len()).collect();
        widths.sort();
        let width = *widths.get(widths.len() / 2).context("it has no numbers")?;
        let titles = match spec.skip {
            Some(_) => 0,
            None => rows.iter().take_while(|row| is_title(row, width, separator)).count(),
        };
        let (above, table) = rows.split_at(titles);
        let first = table.first().context("it has no rows of numbers")?;
        let has_header = spec.header.map_or_else(|| is_header(table, spec), Ok)?;
        if let Some(title) = above.last().filter(|_| !has_header && spec.header.is_none()) {
            check_not_a_header(title, table, separator, spec)?;
        }

        let header = has_header.then(|| first.cells.iter().map(|cell| cell.to_string()).collect::<Vec<_>>());

        let written = header.as_deref().map(|header| without_comment_mark(header, separator));
        let mut names = numbered_columns(written.as_ref().map_or(0, Vec::len).max(width) as i64);
        let blank = |column: usize| table.iter().all(|row| row.cell(column).is_empty());
        let margin = (0..names.len()).take_while(|&column| blank(column)).count();
        for (column, name) in names.iter_mut().enumerate() {
            match written.as_ref().map(|names| names.get(column).map_or("", String::as_str)) {
                _ if blank(column) => name.clear(),
                // pandas and R write the row numbers first, with no name.
                Some("" | "Unnamed: 0") if column == margin => name.clear(),
                Some("") | None => {}
                Some(written) => *name = without_guard(written).into(),
            }
        }
        Ok(Self { separator, titles: titles + spec.skip.unwrap_or(0), header, names })
    }
}

/// The separator that yields the most numbers, and the first rows.
fn split(top: &[u8], spec: &TableSpec) -> Result<(Separator, Vec<Row<'static>>)> {
    let mut readings = Vec::new();
    for separator in spec.separator.map_or(Separator::ALL.to_vec(), |separator| vec![separator]) {
        let (mut reader, mut rows, skip) = (Rows::new(top, separator), Vec::new(), spec.skip.unwrap_or(0));
        while let Some(row) = reader.read()?.filter(|_| rows.len() < SAMPLE_ROWS + skip) {
            rows.push(row.into_owned());
        }
        rows.drain(..skip.min(rows.len()));
        readings.push((separator, rows));
    }
    // Commas also stand within numbers, and spaces within dates and names, so they yield to the others.
    let merit = |(separator, rows): &(Separator, Vec<Row>)| {
        let numbers = |row: &Row| row.cells.iter().filter(|cell| is_number(cell)).count();
        let mut counts: Vec<usize> = rows.iter().map(numbers).collect();
        counts.sort();
        let usual = counts.get(counts.len() * 3 / 4).copied().unwrap_or(0);
        let divides = rows.iter().any(|row| row.cells.len() > 1 && has_numbers(row));
        let rank = match separator {
            Separator::Tab | Separator::Semicolon | Separator::Bar if divides && usual > 0 => 2,
            Separator::Space => 0,
            _ => usize::from(usual > 0),
        };
        (rank, usual)
    };
    readings.into_iter().rev().max_by_key(merit).context("there is no separator")
}

fn has_numbers(row: &Row) -> bool {
    row.cells.iter().any(|cell| is_number(cell))
}

/// A title or a comment is text that does not fill the table's width.
fn is_title(row: &Row, width: usize, separator: Separator) -> bool {
    let cells = row.cells.len() - usize::from(separator == Separator::Space && row.cell(0) == "#");
    let starts_with_text = row.cells.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| is_text(cell));
    let free_text = separator == Separator::Space || row.cell(0).starts_with("# ");
    starts_with_text && (cells < width || cells > width && free_text)
}

fn is_text(cell: &str) -> bool {
    !is_number(cell) && !is_missing(cell)
}

/// Whether the first row is a header.
fn is_header(table: &[Row], spec: &TableSpec) -> Result<bool> {
    let (first, rest) = (&table[0], &table[1..]);
    let asked = spec.columns.iter().flatten().chain(&spec.label);
    if asked.filter(|name| is_text(name)).any(|name| first.cells.iter().any(|cell| cell == name)) {
        return Ok(true);
    }
    if spec
        .columns
        .as_ref()
        .is_some_and(|asked| asked.len() > 1 && asked.iter().all(|name| first.cells.iter().any(|cell| cell == name)))
    {
        return Ok(true);
    }
    let numeric = |&column: &usize| 2 * rest.iter().filter(|row| is_text(row.cell(column))).count() <= rest.len();
    let cells: Vec<&str> = (0..first.cells.len()).filter(numeric).map(|column| first.cell(column)).collect();
    let numbers: Vec<&str> = cells.iter().copied().filter(|cell| is_number(cell)).collect();
    // pandas calls unnamed columns 0, 1, 2 and so on.
    let counts_up = numbers.iter().zip(0..).all(|(cell, index)| *cell == index.to_string());
    let fractions = rest.iter().flat_map(|row| &row.cells).any(|cell| is_number(cell) && cell.contains(['.', ',']));
    if numbers.is_empty() || counts_up && numbers.len() > 1 && fractions {
        return Ok(true);
    }
    if let Some(text) = cells.iter().find(|cell| is_text(cell)) {
        bail!(
            "line {} has both numbers and text (`{text}`); set `data.header` to say whether it is the header",
            first.line(spec)?
        );
    }
    is_header_of_numbers(first, rest, spec)
}

/// Whether a first row of numbers names the columns, as wavelengths or years do. Such names rise or fall in order, and
/// are unlike the numbers under them.
fn is_header_of_numbers(first: &Row, rest: &[Row], spec: &TableSpec) -> Result<bool> {
    let number = |cell: &str| Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell));
    let below = |column: usize| rest.iter().filter_map(move |row| number(row.cell(column)));
    let names: Vec<(usize, f64)> =
        (0..first.cells.len()).filter_map(|at| Some((at, number(first.cell(at))?))).collect();
    let steps: Vec<f64> = names.windows(2).map(|pair| pair[1].1 - pair[0].1).collect();
    if steps.is_empty() || rest.len() < FEWEST_TO_JUDGE || !steps.iter().all(|step| step * steps[0] > 0.0) {
        return Ok(false);
    }
    let is_far = |&(column, name): &(usize, f64)| {
        let (low, high) = (below(column).fold(f64::NAN, f64::min), below(column).fold(f64::NAN, f64::max));
        name < low - (high - low) || name > high + (high - low)
    };
    if names.iter().all(is_far) {
        return Ok(true);
    }
    let is_whole_above_fractions = |&(column, name): &(usize, f64)| {
        name.fract() == 0.0 && 10 * below(column).filter(|value| value.fract() != 0.0).count() >= 9 * rest.len()
    };
    let is_even = steps.len() > 1 && steps.iter().all(|step| *step == steps[0]);
    ensure!(
        !(names.iter().all(is_whole_above_fractions) || is_even && names[0].1 >= LEAST_SCALE),
        "line {} may be a header of numbers or a row of data; set `data.header` to say which",
        first.line(spec)?
    );
    Ok(false)
}

/// Refuses a table with no header whose last title may be a header that is too short.
fn check_not_a_header(title: &Row, table: &[Row], separator: Separator, spec: &TableSpec) -> Result<()> {
    let (line, names, width) = (title.line(spec)?, title.cells.len(), table[0].cells.len());
    let one_decimal = |row: &Row| row.cells.len() <= 2 && Decimal::Comma.parse(&row.cells.join(",")).is_some();
    ensure!(
        separator != Separator::Comma || spec.separator.is_some() || !table.iter().all(one_decimal),
        "it may be one column with decimal commas, or two columns; set `data.separator` to semicolon or to comma"
    );
    ensure!(
        names == 1 || title.cell(0).starts_with('#'),
        "line {line} has {names} cells, and the rows below have {width}; name every column, or set `data.header: false`"
    );
    Ok(())
}

/// NumPy writes a header as a comment.
fn without_comment_mark(header: &[String], separator: Separator) -> Vec<String> {
    let mut names = header.to_vec();
    if separator == Separator::Space && names[0] == "#" {
        names.remove(0);
    } else if let Some(name) = header[0].strip_prefix("# ") {
        names[0] = name.into();
    }
    names
}
