//! A spec on the command line.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ganzoo_core::data::Dataset;
use ganzoo_core::spec::nearest;
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::Spec;
use include_dir::{Dir, include_dir};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../specs");

#[derive(clap::Args)]
pub struct SpecArgs {
    /// A YAML file, or the name of a built-in spec such as `demo`
    pub spec: PathBuf,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(clap::Args)]
pub struct Overrides {
    /// Overrides a dotted key, as in `--set sampler.lr=1e-3`
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub assignments: Vec<String>,
}

impl Overrides {
    pub fn apply(&self, mut draft: Draft) -> Result<Draft> {
        self.assignments.iter().try_for_each(|assignment| draft.set(assignment))?;
        Ok(draft)
    }
}

impl SpecArgs {
    /// The spec with its overrides.
    pub fn draft(&self) -> Result<Draft> {
        let name = self.spec.to_string_lossy();
        let draft = match built_in().find(|(other, _)| *other == name) {
            Some((_, text)) if !self.spec.is_file() => Draft::parse(text, &name, Path::new(""))?,
            None if !self.spec.exists() && self.spec.extension().is_none() => {
                bail!(
                    "`{name}` is neither a file nor a built-in spec; {}",
                    nearest(&name, built_in().map(|(name, _)| name))
                )
            }
            _ => Draft::read(&self.spec)?,
        };
        self.overrides.apply(draft)
    }

    /// `runs/` and the spec's name.
    pub fn default_out(&self) -> PathBuf {
        Path::new("runs").join(self.spec.file_stem().unwrap_or("run".as_ref()))
    }
}

/// The name and the text of each spec that comes with the program.
pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
    files.filter_map(|file| Some((file.path().to_str()?.strip_suffix(".yaml")?, file.contents_utf8()?)))
}

/// Checks a draft, loads its data and resolves it, telling the user how the data was read.
pub fn load(draft: &Draft) -> Result<(Spec, Dataset)> {
    let (spec, data) = draft.load()?;
    Ok((spec, noted(data)))
}

/// Tells the user how `data` was read.
pub fn noted(data: Dataset) -> Dataset {
    data.notes.iter().for_each(|note| note!("{note}"));
    data
}
