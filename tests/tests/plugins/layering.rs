//! Core, the engine, the report and the commands know no plugin.

use std::fs;

use ganzoo_core::glossary::Score;
use ganzoo_core::inventory;
use ganzoo_core::registry::{self, Kind};
use ganzoo_tests::root;
use walkdir::WalkDir;

const LAYERS: [&str; 5] = ["core", "engine", "report/src", "report/templates", "cli"];
/// Names that these layers use in their everyday sense, each with the files that may.
const ORDINARY: [(&str, &str); 10] = [
    ("table", "page.rs"),
    ("table", "page.js"),
    ("coverage", "page.rs"),
    ("coverage", "comparison.html"),
    ("linear", "charts.js"),
    ("images", "spec/defaults.rs"),
    ("grid", "compare/"),
    ("npy", "sample/formats.rs"),
    ("is", "comparison/findings.rs"),
    ("modes", "comparison/page.rs"),
];

#[test]
fn no_layer_names_a_plugin_or_a_score() {
    let plugins = Kind::ALL.iter().flat_map(|&kind| registry::entries(kind)).map(|entry| entry.name);
    let names: Vec<&str> = plugins.chain(inventory::iter::<Score>().map(|score| score.name)).collect();
    assert!(names.contains(&"fisher") && names.contains(&"fid"));

    let mut found = Vec::new();
    for file in LAYERS.iter().flat_map(|layer| WalkDir::new(root().join(layer))).map(Result::unwrap) {
        let path = file.path().to_string_lossy();
        let is_source = [".rs", ".yaml", ".html", ".js"].iter().any(|ending| path.ends_with(ending));
        for line in fs::read_to_string(file.path()).iter().filter(|_| is_source).flat_map(|text| text.lines()) {
            let is_ordinary = |name: &str| ORDINARY.iter().any(|(word, place)| *word == name && path.contains(place));
            let is_named =
                |name: &&&str| [format!("\"{name}\""), format!("type: {name}")].iter().any(|form| line.contains(form));
            // Comments and help may give examples.
            let named = names.iter().filter(|_| !line.trim_start().starts_with("//") && !line.contains("ganzoo "));
            found.extend(
                named.filter(is_named).filter(|name| !is_ordinary(name)).map(|name| format!("`{name}` in {path}")),
            );
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_contract_and_the_engine_depend_on_no_plugin_and_print_nothing() {
    let zoo = fs::read_to_string(root().join("zoo/Cargo.toml")).unwrap();
    let plugins: Vec<&str> = zoo.lines().filter_map(|line| Some(line.split_once(" = { path")?.0)).collect();
    assert!(plugins.len() > 10);
    for layer in ["core", "engine", "engine/records", "report", "verify"] {
        let manifest = fs::read_to_string(root().join(layer).join("Cargo.toml")).unwrap();
        assert!(plugins.iter().chain(&["indicatif", "clap"]).all(|name| !manifest.contains(name)), "{layer}");
        for file in WalkDir::new(root().join(layer).join("src")).into_iter().map(Result::unwrap) {
            let text = fs::read_to_string(file.path()).unwrap_or_default();
            assert!(!text.contains("println!") && !text.contains("print!"), "{}", file.path().display());
        }
    }
}
