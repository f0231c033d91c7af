//! Splitting a text file into rows of cells.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};
use ganzoo_core::prelude::*;

use super::TableSpec;

choices! {
    /// What stands between two cells.
    pub enum Separator {
        /// A tab.
        Tab,
        /// `;`
        Semicolon,
        /// `|`
        Bar,
        /// `,`
        Comma,
        /// One space or more.
        Space,
    }
}

impl Separator {
    /// Those least likely to occur within a cell come first.
    pub const ALL: [Self; 5] = [Self::Tab, Self::Semicolon, Self::Bar, Self::Comma, Self::Space];

    fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Space => b' ',
        }
    }
}

/// A row that is not blank.
pub struct Row<'a> {
    /// The offset just after it in the text.
    end: u64,
    /// Its trimmed cells, up to the last that is not empty.
    pub cells: Vec<Cow<'a, str>>,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// Its line in the file, from 1. The parser's own count misses blank lines and some line endings.
    pub fn line(&self, spec: &TableSpec) -> Result<usize> {
        let (mut line, mut previous) = (1, 0);
        for byte in BufReader::new(spec.text()?.take(self.end - 1)).bytes() {
            let byte = byte?;
            line += usize::from(byte == b'\r' || byte == b'\n' && previous != b'\r');
            previous = byte;
        }
        Ok(line)
    }

    pub fn into_owned(self) -> Row<'static> {
        Row { end: self.end, cells: self.cells.into_iter().map(|cell| cell.into_owned().into()).collect() }
    }
}

/// Reads rows one at a time.
pub struct Rows<R> {
    reader: Reader<R>,
    separator: Separator,
    record: ByteRecord,
}

impl<R: Read> Rows<R> {
    pub fn new(text: R, separator: Separator) -> Self {
        let reader =
            ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator.byte()).from_reader(text);
        Self { reader, separator, record: ByteRecord::new() }
    }

    pub fn read(&mut self) -> Result<Option<Row<'_>>> {
        loop {
            if !self.reader.read_byte_record(&mut self.record)? {
                return Ok(None);
            }
            if self.record.iter().any(|cell| !trimmed(cell).is_empty()) {
                break;
            }
        }
        let mut cells: Vec<_> = self.record.iter().map(trimmed).collect();
        if self.separator == Separator::Space {
            cells.retain(|cell| !cell.is_empty());
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Ok(Some(Row { end: self.reader.position().byte(), cells }))
    }
}

fn trimmed(cell: &[u8]) -> Cow<'_, str> {
    // 0x1a ends a file under DOS, and a byte-order mark starts each of several files that were joined.
    let is_padding = |letter: char| letter.is_whitespace() || matches!(letter, '\u{1a}' | '\u{feff}' | '\u{200b}');
    match String::from_utf8_lossy(cell) {
        Cow::Borrowed(text) => text.trim_matches(is_padding).into(),
        Cow::Owned(text) => text.trim_matches(is_padding).to_owned().into(),
    }
}
