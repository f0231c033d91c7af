//! Signals, full disks, damaged files and rival processes.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use ganzoo_tests::{Outcome, Sandbox, binary};

use crate::live::{Live, SPEC, assert_same, logged};

/// With no checkpoint due before the end, only a signal can write one.
const LONG: &str = "--set train.steps=400 --set train.checkpoint_every=400 --set eval.every=400";

fn checkpoints(sandbox: &Sandbox, run: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path(run).join("checkpoints")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A folder with a finished run, `unbroken`, and the same run stopped part-way, `run`.
fn with_stopped_run() -> Sandbox {
    let sandbox = Sandbox::with_spec(SPEC);
    sandbox.run("train spec.yaml --out unbroken").ok();
    let live = Live::start(&sandbox, "train spec.yaml --out run").until(|| logged(&sandbox, "run") >= 5);
    live.signal("TERM").wait().fails(1, &["ganzoo resume run"]);
    sandbox
}

#[test]
fn sigterm_and_ctrl_c_write_a_checkpoint_of_each_run() {
    let sandbox = Sandbox::with_spec(&format!("{SPEC}compare: {{seeds: 1}}"));
    let compare = |out: &str| format!("compare spec.yaml --out {out} {LONG}");
    let train = format!("train spec.yaml --out alone --set compare=null {LONG}");
    sandbox.run(&compare("unbroken")).ok();
    for (run, start, again) in
        [("alone", train, "resume alone".into()), ("out/runs/base/seed-0", compare("out"), compare("out"))]
    {
        for (signal, command) in [("TERM", &start), ("INT", &again)] {
            let before = logged(&sandbox, run);
            let live = Live::start(&sandbox, command).until(|| logged(&sandbox, run) > before);
            live.signal(signal).wait().fails(1, &["stopped", "checkpoint"]);
            let newest = checkpoints(&sandbox, run).pop().unwrap();
            assert!(newest.ends_with(format!("step-{:08}.safetensors", logged(&sandbox, run))), "{newest:?}");
            assert_eq!(sandbox.json(&format!("{run}/summary.json"))["status"], "stopped");
        }
        sandbox.run(&again).ok();
        assert_same(&sandbox, run, "unbroken/runs/base/seed-0");
    }
}

#[test]
fn a_full_disk_keeps_the_last_whole_checkpoint() {
    let sandbox = with_stopped_run();
    // A limit on the size of a file makes writes fail part-way, as a full disk does, and needs no privileges.
    let resume_within = |bytes: u64| {
        let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" resume run", bytes / 512);
        let mut shell = Command::new("sh");
        Outcome::of(shell.args(["-c", &script]).arg(binary()).current_dir(sandbox.path("")))
    };
    let before = checkpoints(&sandbox, "run");
    let size = |path: &PathBuf| fs::metadata(path).unwrap().len();
    resume_within(size(&before[0]) - 1).fails(1, &["cannot write"]);
    assert_eq!(checkpoints(&sandbox, "run"), before);
    // With more room, it is the log that is cut short.
    resume_within(size(&sandbox.path("unbroken/metrics.jsonl")) * 9 / 10).fails(1, &["cannot write"]);
    sandbox.run("resume run").ok();
    assert_same(&sandbox, "run", "unbroken");
}

#[test]
fn a_damaged_checkpoint_falls_back_to_the_one_before() {
    let sandbox = with_stopped_run();
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| *bytes.last_mut().unwrap() ^= 1, Vec::clear];
    for damage in damages {
        let newest = checkpoints(&sandbox, "run").pop().unwrap();
        let mut bytes = fs::read(&newest).unwrap();
        damage(&mut bytes);
        fs::write(&newest, bytes).unwrap();
        let outcome = sandbox.run("resume run");
        assert!(outcome.stderr.contains("falling back"), "{outcome:?}");
        outcome.ok();
        assert_same(&sandbox, "run", "unbroken");
    }
}

#[test]
fn two_processes_cannot_write_one_folder() {
    let sandbox = Sandbox::with_spec(&format!("{SPEC}compare: {{seeds: 1}}"));
    let (compare, run) = (format!("compare spec.yaml --out out {LONG}"), "out/runs/base/seed-0");
    let first = Live::start(&sandbox, &compare).until(|| logged(&sandbox, run) > 0).signal("STOP");
    sandbox.run(&compare).fails(2, &["another process is writing"]);
    sandbox.run(&format!("resume {run}")).fails(2, &["another process is writing"]);
    sandbox.run(&format!("train spec.yaml --set compare=null --out {run}")).fails(2, &["already holds a run"]);
    first.signal("CONT").wait().ok();
    assert_eq!(logged(&sandbox, run), 400);
}
