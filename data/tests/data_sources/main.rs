//! Every data source, through its spec.

mod arrays;
mod downloads;
mod folders;
mod fuzz;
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
use tempfile::TempDir;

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
        let code = format!("import numpy as np\nfrom PIL import Image, ImageOps\n{code}");
        let python = env::var_os("GANZOO_PYTHON").expect("`make setup` sets GANZOO_PYTHON");
        let output = Command::new(python).args(["-c", &code]).current_dir(self.root()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
