//! Comparisons over several devices.

use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use ganzoo_tests::{Outcome, Sandbox, skip};

use crate::stand_in::{IMAGES, counted, ganzoo, with_images};

/// Where Debian's `dataset-fashion-mnist` puts it.
const FASHION_MNIST: &str = "/usr/share/datasets/fashion-mnist";

const LONG_AND_SHORT: &str = "
compare:
  seeds: 1
  variants:
    long: {train.steps: 100000, train.log_every: 1}
    short: {}
";

fn status(sandbox: &Sandbox, variant: &str) -> serde_json::Value {
    sandbox.json(&format!("out/runs/{variant}/seed-0/summary.json"))["status"].clone()
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(180), "the comparison hangs");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A comparison whose long run is training, and the id of that run's process.
fn start_long_run(sandbox: &Sandbox) -> (Child, String) {
    let compare = ganzoo(sandbox, "compare spec.yaml --out out --jobs 1")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| fs::metadata(sandbox.path("out/runs/long/seed-0/metrics.jsonl")).is_ok_and(|log| log.len() > 0));
    let worker = Outcome::of(&mut sandbox.shell(&format!("cat /proc/{}/task/*/children", compare.id()))).ok();
    (compare, worker.trim().into())
}

fn signal(sandbox: &Sandbox, name: &str, process: impl std::fmt::Display) {
    Outcome::of(&mut sandbox.shell(&format!("kill -{name} {process}"))).ok();
}

#[test]
fn fashion_mnist_spreads_over_both_devices_and_agrees_with_the_cpu() {
    if !Path::new(FASHION_MNIST).is_dir() {
        return skip("the package dataset-fashion-mnist");
    }
    let sandbox = Sandbox::with_spec(&format!(
        "
data: {{type: idx, path: {FASHION_MNIST}}}
generator: {{width: 8}}
critic: {{width: 8}}
train: {{steps: 10, batch: 32}}
eval: {{every: 100%, features: {{type: classifier, steps: 100}}, metrics: [fid, kid], samples: 300, real_samples: 300}}
speed: {{host_random: true}}
compare:
  seeds: 2
  variants:
    fisher: {{objective: fisher}}
    bayesian: {{objective: standard, sampler: sghmc}}
"
    ));
    let counts = counted(&sandbox, "compare spec.yaml --out cuda --jobs 2");
    // One process tries each device, and each of the four runs has its own.
    assert_eq!(Vec::from_iter(counts.processes.keys()), ["cuda:0", "cuda:1"]);
    assert!(
        counts.processes.values().all(|it| it.len() > 1) && counts.processes.values().flatten().count() == 6,
        "{:?}",
        counts.processes
    );

    sandbox.run("compare spec.yaml --out cpu --set device=cpu").ok();
    for run in ["fisher/seed-0", "fisher/seed-1", "bayesian/seed-0", "bayesian/seed-1"] {
        for score in ["fid", "kid"] {
            let [cpu, cuda] = ["cpu", "cuda"]
                .map(|out| sandbox.json(&format!("{out}/runs/{run}/summary.json"))["scores"][score].as_f64().unwrap());
            println!("{run} {score}: {cpu} on the CPU, {cuda} on a stand-in");
            assert!((cuda / cpu - 1.0).abs() < 0.02, "the {score} of {run} is {cuda}, and {cpu} on the CPU");
        }
    }
}

#[test]
fn a_crash_costs_one_run() {
    let sandbox = with_images(&format!("{IMAGES}{LONG_AND_SHORT}"));
    let (compare, worker) = start_long_run(&sandbox);
    signal(&sandbox, "KILL", worker);
    let output = compare.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains("runs/long/seed-0: its process on cuda:0 crashed"),
        "{message}"
    );
    assert_eq!([status(&sandbox, "long"), status(&sandbox, "short")], ["failed", "ok"]);
}

#[test]
fn a_run_stops_with_a_checkpoint_when_its_comparison_is_stopped_or_killed() {
    for name in ["TERM", "KILL"] {
        let sandbox = with_images(&format!("{IMAGES}{LONG_AND_SHORT}"));
        let (compare, _) = start_long_run(&sandbox);
        signal(&sandbox, name, compare.id());
        // The worker shares the pipe of messages, so this waits for it too.
        compare.wait_with_output().unwrap();
        assert_eq!(status(&sandbox, "long"), "stopped");
        assert!(!sandbox.state("out/runs/long/seed-0").is_empty());
    }
}

#[test]
fn a_lack_of_memory_costs_one_run() {
    let sandbox =
        with_images(&format!("{IMAGES}compare: {{seeds: 1, variants: {{large: {{train.batch: 2048}}, short: {{}}}}}}"));
    let compare = || ganzoo(&sandbox, "compare spec.yaml --out out --jobs 1");
    Outcome::of(compare().env("STAND_IN_MIB", "40"))
        .fails(1, &["1 of the runs failed", "runs/large/seed-0: out of memory"]);
    assert_eq!([status(&sandbox, "large"), status(&sandbox, "short")], ["failed", "ok"]);
}

#[test]
fn one_large_variant_takes_all_to_the_gpu_and_a_pilot_times_them_there() {
    let variants = "variants: {small: {}, large: {train.batch: 2048}}";
    let sandbox =
        Sandbox::with_spec(&format!("{{data: ring, compare: {{seeds: 1, budget: {{seconds: 0.1}}, {variants}}}}}"));
    let counts = counted(&sandbox, "compare spec.yaml --out out");
    assert_eq!(counts.processes.values().flatten().count(), 6, "two probes, two pilots and two runs");
    assert!(sandbox.json("out/runs/small/seed-0/summary.json")["device"].as_str().unwrap().starts_with("cuda"));
}
