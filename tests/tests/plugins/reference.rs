use std::fs;

use ganzoo_core::registry::{self, Kind};
use ganzoo_tests::{Outcome, Sandbox, root};
use serde_json::Value;

#[test]
fn the_reference_pages_and_the_schema_are_current() {
    let sandbox = Sandbox::default();
    // A new or edited plugin should not fail its author's tests. CI checks that the pages were committed.
    if std::env::var_os("CI").is_none() {
        Outcome::of(sandbox.command("list --reference").arg(root().join("docs/reference"))).ok();
    }
    sandbox.run("list --reference fresh").ok();
    let folders = [sandbox.path("fresh"), root().join("docs/reference")];
    for file in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().file_name())
    {
        let [fresh, kept] = folders.each_ref().map(|folder| fs::read(folder.join(&file)).ok());
        assert!(
            fresh == kept,
            "docs/reference/{} is stale; run `cargo run --release -- list --reference docs/reference`",
            file.display()
        );
    }
}

/// The options within `schema`, and the choices of each, that have no doc comment.
fn undocumented(path: &str, schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (name, option) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        found.extend(option.get("description").is_none().then(|| path.clone()));
        found.extend(undocumented(&path, option));
    }
    found.extend(schema.get("enum").map(|names| format!("{path}: {names}")));
    let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    found.extend(alternatives.flat_map(|alternative| undocumented(path, alternative)));
    found
}

#[test]
fn every_plugin_and_option_has_a_doc_comment() {
    let mut missing = undocumented("spec", &registry::schema_of::<ganzoo_engine::spec::Spec>());
    for entry in Kind::ALL.iter().flat_map(|&kind| registry::entries(kind)) {
        let schema = entry.describe();
        missing.extend(schema.get("description").is_none().then(|| entry.name.into()));
        missing.extend(undocumented(entry.name, &schema));
    }
    assert!(missing.is_empty(), "these need a `///` comment, which becomes their reference text: {missing:#?}");
}

#[test]
fn list_shows_every_plugin_with_its_options() {
    let sandbox = Sandbox::default();
    let all = sandbox.run("list").ok();
    for entry in Kind::ALL.iter().flat_map(|&kind| registry::entries(kind)) {
        assert!(all.contains(&format!("\n  {} ", entry.name)), "{} is missing", entry.name);
        for option in entry.describe()["properties"].as_object().into_iter().flat_map(|options| options.keys()) {
            assert!(all.contains(&format!(" {option}")), "{}.{option} is missing", entry.name);
        }
    }
    let clip = sandbox.run("list WGAN-clip").ok();
    assert!(clip.starts_with("objective wgan-clip\n") && clip.contains("\n  clip: "), "{clip}");
    let both = sandbox.run("list mlp").ok();
    assert!(both.contains("generator mlp\n") && both.contains("critic mlp\n"));
    assert!(sandbox.run("list spec").ok().contains("Recommends"));
    assert_eq!(sandbox.run("list sampler").ok(), sandbox.run("list samplers").ok());
    sandbox.run("list sghcm").fails(2, &["did you mean `sghmc`?"]);
}

#[test]
fn a_page_that_someone_wrote_is_never_replaced() {
    let sandbox = Sandbox::default();
    sandbox.write("docs/metrics.md", "mine");
    sandbox.run("list --reference docs").fails(2, &["metrics.md"]);
    assert_eq!(
        (sandbox.read("docs/metrics.md").as_str(), fs::read_dir(sandbox.path("docs")).unwrap().count()),
        ("mine", 1)
    );
}
