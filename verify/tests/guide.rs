//! The code that users start from: the guide's, which is the example crate's, and what `ganzoo new` writes.

#[path = "../../examples/outside/src/governed.rs"]
mod governed;
#[path = "../../examples/outside/src/lion.rs"]
mod lion;
#[path = "../../cli/src/commands/new/template/lib.rs"]
mod template;
#[path = "../../examples/outside/src/waves.rs"]
mod waves;

use std::fs;
use std::path::Path;

#[test]
fn the_examples_and_the_template_conform() {
    ["governed", "lion", "template-name"].into_iter().for_each(ganzoo_verify::assert_conforms);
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
