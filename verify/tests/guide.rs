//! The code that users start from: the guide's, which is the example crate's, and what `ganzoo new` writes.

#[path = "../../examples/outside/src/governed.rs"]
mod governed;
#[path = "../../examples/outside/src/lion.rs"]
mod lion;
#[path = "../../cli/src/commands/new/template/augmentation.rs"]
mod new_augmentation;
#[path = "../../cli/src/commands/new/template/critic.rs"]
mod new_critic;
#[path = "../../cli/src/commands/new/template/data.rs"]
mod new_data;
#[path = "../../cli/src/commands/new/template/features.rs"]
mod new_features;
#[path = "../../cli/src/commands/new/template/generator.rs"]
mod new_generator;
#[path = "../../cli/src/commands/new/template/head.rs"]
mod new_head;
#[path = "../../cli/src/commands/new/template/metric.rs"]
mod new_metric;
#[path = "../../cli/src/commands/new/template/objective.rs"]
mod new_objective;
#[path = "../../cli/src/commands/new/template/regularizer.rs"]
mod new_regularizer;
#[path = "../../cli/src/commands/new/template/sampler.rs"]
mod new_sampler;
#[path = "../../cli/src/commands/new/template/update.rs"]
mod new_update;
#[path = "../../examples/outside/src/waves.rs"]
mod waves;

use std::fs;
use std::path::Path;

#[test]
fn the_examples_and_a_template_of_every_kind_conform() {
    ["governed", "lion", "waves"].into_iter().for_each(ganzoo_verify::assert_conforms);
    let reports = ganzoo_verify::verify("template-name").unwrap();
    assert_eq!(reports.len(), ganzoo_core::registry::Kind::ALL.len());
    reports.iter().for_each(|report| assert!(report.passed() && report.outcomes.len() >= 2, "{report}"));
}

#[test]
fn every_rust_block_of_the_guide_is_code_that_compiles() {
    let read = |path: &str| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap();
    let sources = ["governed", "lion", "waves", "main"].map(|name| read(&format!("examples/outside/src/{name}.rs")));
    let guide = read("docs/new-objective.md");
    let blocks: Vec<&str> = guide.split("```rust\n").skip(1).filter_map(|rest| rest.split("\n```\n").next()).collect();
    assert!(blocks.len() >= 3);
    for block in blocks {
        assert!(sources.iter().any(|source| source.contains(block)), "examples/outside/src has no such code:\n{block}");
    }
}
