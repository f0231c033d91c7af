//! Scoring where the feature network's weights cannot be had.

use std::net::TcpListener;

use ganzoo_tests::{Outcome, Sandbox};

use crate::IMAGE_SPEC;
use crate::write_images;

/// Runs `ganzoo` with an empty cache of models, and a hub that refuses connections.
fn without_hub(sandbox: &Sandbox, arguments: &str) -> Outcome {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = sandbox.command(arguments);
    command.env("HF_ENDPOINT", format!("http://{closed}")).env("HF_HUB_CACHE", sandbox.path("hub"));
    Outcome::of(command.env("NO_PROXY", "127.0.0.1"))
}

fn unlabelled() -> Sandbox {
    let (spec, _) = IMAGE_SPEC.split_once("eval:").unwrap();
    let sandbox = Sandbox::with_spec(&spec.replace("path: real", "path: real/dark"));
    write_images(&sandbox, "real", 12, 60.0);
    sandbox
}

#[test]
fn a_run_goes_on_unscored_and_says_why() {
    let sandbox = unlabelled();
    let printed = without_hub(&sandbox, "train spec.yaml --out run").ok();
    let summary = sandbox.json("run/summary.json");
    assert!(summary["status"] == "ok" && summary["scores"] == serde_json::json!({}), "{summary}");
    for text in [printed, sandbox.read("run/report.html")] {
        assert!(text.contains("not scored") && text.contains("dinov2-small"));
    }
}

#[test]
fn a_comparison_stops_before_it_trains() {
    let sandbox = unlabelled();
    let outcome = without_hub(&sandbox, "compare spec.yaml --out out --set compare.seeds=2");
    outcome.fails(2, &["none was trained", "facebook/dinov2-small", "needs no download"]);
    assert!(!sandbox.path("out").exists());
    without_hub(&sandbox, "check spec.yaml --set compare.seeds=2").ok();
}
