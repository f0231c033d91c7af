//! A table's bytes as text.

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use ganzoo_core::prelude::*;

/// `bytes` as UTF-8, from the encoding that a byte-order mark names, or else from `encoding`.
pub fn decoded<R: Read>(bytes: R, encoding: Option<&'static Encoding>) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().encoding(encoding).bom_override(true).strip_bom(true).build(bytes)
}

/// Refuses a name in which a letter could not be decoded, since it may then equal another.
pub fn check_decoded(name: &str) -> Result<()> {
    ensure!(
        !name.contains(char::REPLACEMENT_CHARACTER),
        "`{name}` is not UTF-8, and most likely Windows-1252, which Excel saves; save the file as CSV UTF-8, or for a \
         `table` set `data.encoding: windows-1252`"
    );
    Ok(())
}

/// A name without the `'` that keeps a spreadsheet from running it as a formula.
pub fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}
