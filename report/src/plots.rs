//! A report's charts as files: each as SVG and PDF, and all their numbers as one CSV file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::chart::{self, Chart};
use crate::{output, text};

const FOLDER: &str = "plots";
pub const CURVES: &str = "curves.csv";

/// A chart, as a page shows it.
#[derive(Clone, Serialize)]
pub struct Plot {
    /// Its files' name, without an ending. It is safe in a path.
    pub name: String,
    /// How to read it.
    pub note: String,
    pub chart: Chart,
}

impl Plot {
    pub fn new(name: &str, note: &str, chart: Chart) -> Self {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_+=.".contains(c), "-");
        Self { name, note: note.into(), chart }
    }
}

/// Writes the files of `plots` in a report's folder.
pub fn save<'a>(folder: &Path, plots: impl IntoIterator<Item = &'a Plot>) -> Result<()> {
    let within = folder.join(FOLDER);
    fs::create_dir_all(&within).with_context(|| format!("cannot make {}", within.display()))?;
    [folder, &within].into_iter().for_each(output::clear_leftovers);
    let mut rows = vec![["plot", "series", "x", "y", "low", "high"].map(String::from).to_vec()];
    for Plot { name, chart, .. } in plots {
        let svg = chart.to_svg();
        output::save(&within, &format!("{name}.pdf"), chart::to_pdf(&svg)?)?;
        output::save(&within, &format!("{name}.svg"), svg)?;
        for series in &chart.series {
            rows.extend(series.points.iter().enumerate().map(|(at, &[x, y])| {
                let [low, high] = series.band.get(at).map_or([None; 2], |edges| edges.map(Some));
                [name.clone(), series.name.clone()]
                    .into_iter()
                    .chain([Some(x), Some(y), low, high].map(text::exact))
                    .collect()
            }));
        }
    }
    output::save(folder, CURVES, text::csv(rows)?)
}
