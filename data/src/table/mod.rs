//! Tables of numbers in text files.

mod number;
mod outline;
mod rows;
mod text;

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;

use ganzoo_core::data::{DataSpec, Dataset, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
use ganzoo_core::spec::nearest;
use number::Decimal;
pub use number::is_missing;
use outline::Outline;
use rows::Row;
pub use rows::{Rows, Separator};
use text::without_guard;
pub use text::{check_decoded, decoded};
use unicode_normalization::UnicodeNormalization;

use crate::names::{Classes, UNLABELLED, listed};
use crate::splits;

plugin! {
    /// A CSV or TSV file, with a sample in each row.
    ///
    /// The separator, the decimal mark, title rows and the header are worked out from the file. Where it could be read
    /// in two ways, the error names the option that decides.
    pub struct TableSpec: Data("table") {
        /// The file.
        path: FilePath = FilePath::default(),
        /// The columns to use, by name, or as `x1`, `x2` and so on if there is no header. Left out, all but `label` are.
        #[schemars(length(min = 1))]
        columns: Option<Vec<String>> = None,
        /// The column that holds each row's class. An empty cell means that the row has none.
        label: Option<String> = None,
        /// Whether a label of -1 is a class, and not a row without one. Left out, it is a class if no label is above 1, or if
        /// another is negative.
        minus_one_is_class: Option<bool> = None,
        /// The share of the rows to hold out.
        #[schemars(range(min = 0, max = 0.9))]
        hold_out: f64 = 0.0,
        /// The encoding of a file that is neither UTF-8 nor marked, such as `windows-1252` or `shift_jis`.
        encoding: Option<String> = None,
        /// What stands between two cells.
        separator: Option<Separator> = None,
        /// The decimal mark.
        decimal: Option<Decimal> = None,
        /// Whether the table's first row names its columns.
        header: Option<bool> = None,
        /// How many rows stand above the table, not counting blank ones.
        #[schemars(range(max = 10_000))]
        skip: Option<usize> = None,
    }
}

impl DataSpec for TableSpec {
    fn load(&self) -> Result<Dataset> {
        let dataset = Table::open(self).and_then(|table| table.read()).with_context(|| self.failure())?;
        Ok(splits::hold_out(dataset, self.hold_out))
    }
}

/// Reads the `columns` of other data from the table at `path`, by name. They go by position only if one of the two has
/// no names.
pub fn with_columns(path: FilePath, columns: &[String]) -> Result<Dataset> {
    let by_position = TableSpec { path, ..TableSpec::default() };
    let by_name = TableSpec { columns: Some(columns.to_vec()), ..by_position.clone() };
    let outline = Outline::of(&by_name).with_context(|| by_name.failure())?;
    let missing = Vec::from_iter(
        columns.iter().filter(|name| find(&outline.names, name).is_err()).map(|name| format!("`{name}`")),
    );
    if !columns.is_empty() && missing.is_empty() {
        return by_name.load();
    }
    outline.names.iter().try_for_each(|name| check_decoded(name)).with_context(|| by_name.failure())?;
    ensure!(
        outline.header.is_none() || columns == splits::numbered_columns(columns.len() as i64),
        "{} needs one column named {}, and has {}",
        by_name.path.display(),
        missing.join(" and one named "),
        listed(&outline.names)
    );
    by_position.load()
}

impl TableSpec {
    /// The file, as UTF-8.
    fn text(&self) -> Result<impl Read + use<>> {
        let by_label = |label: &String| {
            encoding_rs::Encoding::for_label(label.as_bytes())
                .with_context(|| format!("data.encoding: `{label}` is not an encoding"))
        };
        Ok(decoded(File::open(&*self.path)?, self.encoding.as_ref().map(by_label).transpose()?))
    }

    fn failure(&self) -> String {
        format!("cannot read {}", self.path.display())
    }
}

struct Table<'a> {
    spec: &'a TableSpec,
    outline: Outline,
    /// The positions of the columns of numbers.
    columns: Vec<usize>,
    label: Option<usize>,
}

impl<'a> Table<'a> {
    fn open(spec: &'a TableSpec) -> Result<Self> {
        let outline = Outline::of(spec)?;
        let names = &outline.names;
        let label = spec.label.as_ref().map(|name| find(names, name).context("data.label")).transpose()?;
        let mut columns: Vec<usize> = match &spec.columns {
            Some(asked) => asked.iter().map(|name| find(names, name)).collect::<Result<_>>().context("data.columns")?,
            None => (0..names.len()).filter(|&column| !names[column].is_empty()).collect(),
        };
        columns.retain(|&column| Some(column) != label);
        ensure!(!columns.is_empty(), "it has no column of numbers to use");
        columns.iter().try_for_each(|&column| check_decoded(&names[column]))?;
        Ok(Self { spec, outline, columns, label })
    }

    fn read(&self) -> Result<Dataset> {
        let decimal = self.spec.decimal.map_or_else(|| self.decimal(), Ok)?;
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        self.each_row(|row| {
            let (found, expected) = (row.cells.len(), self.outline.names.len());
            ensure!(found <= expected, "line {} has {found} cells, and the table has {expected}", self.line(row)?);
            for &column in &self.columns {
                values.push(decimal.parse(row.cell(column)).map_or_else(|| self.refuse(row, column), Ok)?);
            }
            labels.extend(self.label.map(|column| without_guard(row.cell(column)).nfc().collect::<String>()));
            Ok(ControlFlow::Continue(()))
        })?;
        ensure!(!values.is_empty(), "it has no rows of numbers");

        let numbers = || labels.iter().filter(|name| !is_missing(name)).map(|name| decimal.parse(name));
        let is_signed = numbers().all(|it| it.is_some_and(|it| it <= 1.0)) || numbers().flatten().any(|it| it < -1.0);
        let keeps_minus_one = self.spec.minus_one_is_class.unwrap_or(is_signed);
        let has_class =
            |name: &&str| !is_missing(name) && (keeps_minus_one || decimal.parse(name) != Some(UNLABELLED as f64));
        let classes = Classes::new(labels.iter().map(String::as_str).filter(has_class));
        classes.names.iter().try_for_each(|name| check_decoded(name))?;
        let labels: Vec<i64> = labels.iter().map(|name| classes.index(name).unwrap_or(UNLABELLED)).collect();
        let train = Split {
            samples: Tensor::from_slice(&values).view([-1, self.columns.len() as i64]),
            labels: (!classes.names.is_empty()).then(|| Tensor::from_slice(&labels)),
        };
        let columns: Vec<String> = self.columns.iter().map(|&column| self.outline.names[column].clone()).collect();
        let notes = [self.notes(&columns, decimal), classes.notes()].concat();
        Ok(Dataset { columns, notes, ..splits::dataset(train, None, classes.names) })
    }

    fn notes(&self, columns: &[String], decimal: Decimal) -> Vec<String> {
        let Outline { titles, header, names, .. } = &self.outline;
        let decisions = [
            (*titles > 0, format!("passed over {titles} rows above the table")),
            (header.is_none(), "the table has no header".into()),
            (
                header.is_some() && header.iter().flatten().any(|name| number::is_number(name)),
                "the first row is taken as a header".into(),
            ),
            (names.iter().any(String::is_empty), "left out columns that are empty or that number the rows".into()),
            (decimal == Decimal::Comma, "numbers have decimal commas".into()),
        ];
        let mut notes: Vec<String> = decisions.into_iter().filter_map(|(made, note)| made.then_some(note)).collect();
        notes.push(format!("columns: {}", listed(columns)));
        notes
    }

    fn each_row(&self, mut visit: impl FnMut(&Row) -> Result<ControlFlow<()>>) -> Result<()> {
        let mut rows = Rows::new(self.spec.text()?, self.outline.separator);
        for _ in 0..self.outline.titles + usize::from(self.outline.header.is_some()) {
            rows.read()?;
        }
        // Files that were joined repeat their header.
        let text_header =
            self.outline.header.as_ref().filter(|header| !header.iter().all(|name| number::is_number(name)));
        while let Some(row) = rows.read()? {
            if text_header.is_none_or(|header| row.cells != *header) && visit(&row)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The decimal mark of the first number that can be read in only one way.
    fn decimal(&self) -> Result<Decimal> {
        let (mut decided, mut doubt) = (None, None);
        self.each_row(|row| {
            for cell in self.columns.iter().map(|&column| row.cell(column)).filter(|cell| cell.contains(['.', ','])) {
                match [Decimal::Point, Decimal::Comma].map(|decimal| decimal.parse(cell).is_some()) {
                    [true, false] => decided = Some(Decimal::Point),
                    [false, true] => decided = Some(Decimal::Comma),
                    // Spreadsheets write semicolons where the decimal mark is a comma.
                    [true, true]
                        if doubt.is_none()
                            && (cell.contains(',') || self.outline.separator == Separator::Semicolon) =>
                    {
                        doubt = Some(format!("line {}: `{cell}`", self.line(row)?));
                    }
                    _ => {}
                }
                if decided.is_some() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        match (decided, doubt) {
            (None, Some(doubt)) => {
                bail!("{doubt} may have a fraction or thousands; set `data.decimal` to point or comma")
            }
            _ => Ok(decided.unwrap_or(Decimal::Point)),
        }
    }

    fn line(&self, row: &Row) -> Result<usize> {
        row.line(self.spec)
    }

    /// Says why a cell is not a number.
    fn refuse(&self, row: &Row, column: usize) -> Result<f64> {
        let cell: String = row.cell(column).chars().take(40).collect();
        let fault = match cell.as_str() {
            "" => "the cell is empty; fill it in, or remove the row".into(),
            cell if is_missing(cell) => format!("`{cell}` is a missing value; fill it in, or remove the row"),
            cell if number::is_number(cell) => format!("`{cell}` has another decimal mark than the rest of the table"),
            cell => format!(
                "`{}` is not a number; if the column holds text, name it as `data.label` or leave it out of \
                 `data.columns`",
                cell.escape_debug()
            ),
        };
        bail!("line {}, column {} (`{}`): {fault}", self.line(row)?, column + 1, self.outline.names[column])
    }
}

/// The position of the column that has this name, or that has it in another letter case.
fn find(names: &[String], asked: &str) -> Result<usize> {
    let matching = |same: fn(&str, &str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&column| !asked.is_empty() && same(&names[column], asked.trim())).collect()
    };
    let exact = matching(|a, b| a == b);
    match if exact.is_empty() { matching(|a, b| a.to_lowercase() == b.to_lowercase()) } else { exact }[..] {
        [column] => Ok(column),
        [] => {
            names.iter().filter(|_| !asked.is_ascii()).try_for_each(|name| check_decoded(name))?;
            bail!("there is no column `{asked}`; {}", nearest(asked, names.iter().map(String::as_str)))
        }
        _ => bail!("several columns are named `{asked}`; rename them"),
    }
}
