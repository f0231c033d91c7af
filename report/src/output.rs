//! Fills templates and writes files.

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, process};

use anyhow::{Context, Result};
use minijinja::value::{Serde, Value};
use minijinja::{AutoEscape, Environment};
use serde::Serialize;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../templates/", $name)))),*] };
}

const SCRIPTS: [&str; 3] = [
    include_str!("../vendor/chart.min.js"),
    include_str!("../templates/page.js"),
    include_str!("../templates/charts.js"),
];

const PARTIAL_PREFIX: &str = ".partial-";

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    for (name, source) in templates!("page.html", "parts.html", "run.html", "comparison.html", "ranking.html") {
        environment.add_template(name, source).expect("the built-in templates are valid");
    }
    environment.add_global("style", Value::from_safe_string(include_str!("../templates/style.css").into()));
    environment.add_global("scripts", Value::from_safe_string(SCRIPTS.join("\n")));
    environment
});

/// Fills a template, escaping all text that it does not mark as safe.
pub fn render(template: &str, context: impl Serialize) -> String {
    let filled = TEMPLATES.get_template(template).and_then(|template| template.render(Serde(context)));
    filled.expect("the built-in templates suit their contexts")
}

/// Replaces a file in one move, so that a reader or a kill never meets half of it.
pub fn save(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
    let (partial, path) = (folder.join(format!("{PARTIAL_PREFIX}{}-{name}", process::id())), folder.join(name));
    let saved = fs::write(&partial, contents).and_then(|()| fs::rename(&partial, &path));
    saved.inspect_err(|_| drop(fs::remove_file(&partial))).with_context(|| format!("cannot write {}", path.display()))
}

/// Removes the files that a killed process had half written in `folder`.
pub fn clear_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let writer = name.strip_prefix(PARTIAL_PREFIX).and_then(|rest| rest.split_once('-')?.0.parse::<u32>().ok());
        if writer.is_some_and(|id| !Path::new(&format!("/proc/{id}")).exists()) {
            // It does no harm where it cannot be removed.
            let _ = fs::remove_file(entry.path());
        }
    }
}
