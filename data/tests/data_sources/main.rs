//! Every data source, through its spec.

mod archives;
mod arrays;
mod columns;
mod depths;
mod downloads;
mod folders;
mod fuzz;
mod label_files;
mod mixtures;
mod pixels;
mod tables;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ganzoo_core::anyhow::Result;
use ganzoo_core::data::{Dataset, Split};
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::serde_json::{self, Value};
use ganzoo_core::tch::Kind;
use tempfile::TempDir;

/// `spots` are 12 colour images of 16 × 16, as floats that fill 0 to 1 in whole grey levels.
const PRELUDE: &str = "import json, os, pickle, zipfile
import numpy as np
from PIL import Image, ImageOps
spots = np.random.default_rng(0).integers(0, 256, (12, 16, 16, 3)) / 255
as_bytes = lambda values: (values * 255).round().astype('uint8')";

/// The largest difference between the pixels of two sets.
#[track_caller]
fn pixel_gap(a: &Dataset, b: &Dataset) -> i64 {
    assert_eq!(a.train.samples.size(), b.train.samples.size());
    (a.train.samples.to_kind(Kind::Int) - &b.train.samples).abs().max().int64_value(&[])
}

fn load(spec: Value) -> Result<Dataset> {
    serde_json::from_value::<Plugin<dyn tagged::Data>>(spec).unwrap().load()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &[&str]) {
    let message = format!("{:#}", outcome.err().expect("it should be refused"));
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

#[track_caller]
fn assert_noted(dataset: &Dataset, words: &str) {
    assert!(dataset.notes.iter().any(|note| note.contains(words)), "`{words}` is not in {:?}", dataset.notes);
}

fn labels(split: &Split) -> Vec<i64> {
    Vec::try_from(split.labels.as_ref().expect("the split has labels")).unwrap()
}

/// A temporary folder.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Runs Python in the folder, with NumPy and Pillow as the independent writers and readers.
    fn python(&self, code: &str) {
        let code = format!("{PRELUDE}\n{code}");
        let python = env::var_os("GANZOO_PYTHON").expect("`make setup` sets GANZOO_PYTHON");
        let output = Command::new(python).args(["-c", &code]).current_dir(self.root()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
