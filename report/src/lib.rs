//! Tables, plots and HTML reports from ganzoo's run folders. This crate reads folders only and does not link libtorch.

mod palette;
pub mod pictures;
mod records;
mod text;

use std::fs;
use std::path::Path;

use anyhow::Result;

pub use records::{Line, MapPoint, Status, Summary};
pub use text::csv_text;

/// Writes `report.html` in a run folder.
pub fn write_run(folder: &Path) -> Result<()> {
    let summary = serde_json::to_string_pretty(&Summary::read(folder)?)?;
    let page = minijinja::render!("<!doctype html><meta charset=utf-8><pre>{{ summary|e }}</pre>", summary);
    Ok(fs::write(folder.join("report.html"), page)?)
}
