//! The check of `scripts/gpu-check`: that it passes for every plugin and command, and that it can fail.

use std::path::PathBuf;
use std::process::Command;

use ganzoo_core::tch::Cuda;
use ganzoo_tests::{Outcome, Sandbox, binary, python, root, say_skipped};

use crate::stand_in::{Counts, command};

/// `cargo test` builds every example, unless it is given one test's name.
fn example(name: &str) -> PathBuf {
    let path = binary().with_file_name("examples").join(name);
    assert!(path.exists(), "{} is missing; run `cargo build --release --examples`", path.display());
    path
}

#[test]
fn every_plugin_and_command_agrees_with_the_cpu() {
    let sandbox = Sandbox::default();
    Outcome::of(python().arg(root().join("bench/inception_weights.py")).arg(sandbox.path("2015.pth"))).ok();
    let arguments = "agree --seconds 3000 --weights inception-2015=2015.pth";
    let table = Outcome::of(&mut command(&sandbox, &example("gpu-check"), arguments)).ok();
    println!("{table}");
    // Outside CI, a machine may be offline.
    let may_skip = |line: &str| line.contains("it is a download") || std::env::var_os("CI").is_none();
    assert!(table.lines().filter(|line| line.starts_with("- skipped")).all(may_skip), "{table}");

    // The stand-in borrows every kernel of the CPU, so the real library is asked if a GPU has them too.
    let counts = Counts::take(&sandbox);
    let operations = counts.counts.keys().map(|(_, name)| name).filter(|name| name.starts_with("aten::"));
    Outcome::of(python().arg(root().join("tests/tests/gpu/kernels.py")).args(operations)).ok();
}

#[test]
fn planted_faults_fail_and_their_operations_are_named() {
    let sandbox = Sandbox::default();
    let cases = [
        ("objective=planted-cpu-tensor", "aten::mul was given tensors on both cuda:0 and cpu"),
        ("sampler.type=planted-read-back", "through the host, in `item`"),
    ];
    for (plugin, message) in cases {
        let outcome = Outcome::of(&mut command(&sandbox, &example("planted"), &format!("agree {plugin}")));
        assert!(
            outcome.stdout.lines().any(|line| line.contains(plugin) && line.contains(message)),
            "{}",
            outcome.stdout
        );
        outcome.fails(1, &["does not agree"]);
    }
}

#[test]
fn a_check_that_ran_no_case_fails() {
    let sandbox = Sandbox::default();
    for arguments in ["agree no-such-case", "agree --seconds 0"] {
        Outcome::of(&mut command(&sandbox, &example("gpu-check"), arguments)).fails(1, &[]);
    }
}

#[test]
fn a_real_gpu_agrees_with_the_cpu() {
    if !Cuda::is_available() {
        return say_skipped("a GPU");
    }
    Outcome::of(Command::new(example("gpu-check")).arg("agree")).ok();
}
