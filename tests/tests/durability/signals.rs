//! Closed terminals and pipes, signals during an evaluation, and busy cores.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, io, thread};

use ganzoo_tests::Sandbox;

use crate::live::{Live, SPEC, assert_same, logged};

const LONG: &str = "--set train.steps=600 --set train.checkpoint_every=600";

#[test]
fn a_closed_terminal_writes_a_checkpoint_unless_the_run_is_under_nohup() {
    let sandbox = Sandbox::with_spec(SPEC);
    let live =
        Live::start(&sandbox, &format!("train spec.yaml --out run {LONG}")).until(|| logged(&sandbox, "run") > 2);
    live.signal("HUP").wait().fails(1, &["with a checkpoint"]);
    assert!(sandbox.path(&format!("run/checkpoints/step-{:08}.safetensors", logged(&sandbox, "run"))).exists());

    let before = logged(&sandbox, "run");
    let live =
        Live::of(sandbox.shell("trap '' HUP; exec \"$0\" resume run").stdout(Stdio::piped()).stderr(Stdio::piped()));
    live.until(|| logged(&sandbox, "run") > before).signal("HUP").wait().ok();
    assert_eq!(logged(&sandbox, "run"), 600);
}

#[test]
fn a_closed_pipe_stops_no_command() {
    let sandbox = Sandbox::with_spec(SPEC);
    for command in [
        "train spec.yaml --out run",
        "compare spec.yaml --set compare.seeds=1 --out out",
        "sample run --out a.csv",
        "list",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let status = sandbox.command(command).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{command}");
    }
    assert_eq!([logged(&sandbox, "run"), logged(&sandbox, "out/runs/base/seed-0")], [120; 2]);
}

#[test]
fn a_signal_cuts_a_long_evaluation_short_and_resuming_makes_it_up() {
    let sandbox = Sandbox::with_spec(SPEC);
    let train = |out: &str| {
        format!(
            "train spec.yaml --out {out} --set train.steps=4 --set eval={{every:\t2,samples:\t12000,metrics:\tmmd}}"
        )
    };
    let start = |out: &str| {
        let mut command = sandbox.command("");
        Live::of(command.args(train(out).split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()))
    };
    start("unbroken").wait().ok();
    // The picture is drawn first, and the second evaluation is the run's last.
    for step in [2, 4] {
        let run = format!("at-{step}");
        let picture = sandbox.path(&format!("{run}/samples/step-{step:08}.png"));
        start(&run).until(|| picture.exists()).signal("TERM").wait().fails(1, &[&format!("stopped at step {step}")]);
        assert!(sandbox.path(&format!("{run}/checkpoints/step-{step:08}.safetensors")).exists());
        assert!(!sandbox.read(&format!("{run}/metrics.jsonl")).lines().last().unwrap().contains("mmd"));
        sandbox.run(&format!("resume {run}")).ok();
        assert_same(&sandbox, &run, "unbroken");
    }
}

const WIDE: &str = "data: ring\ncritic: {hidden: [512, 512]}\ntrain: {steps: 100000, log_every: 1}\neval: {metrics: []}\ndevice: cpu\n";

#[test]
fn omp_num_threads_is_honoured() {
    let sandbox = Sandbox::with_spec(WIDE);
    for (variable, threads) in [("1", 1), ("3,1", 3)] {
        let out = format!("run-{threads}");
        let mut command = sandbox.command(&format!("train spec.yaml --out {out} --set train.steps=1"));
        ganzoo_tests::Outcome::of(command.env("OMP_NUM_THREADS", variable)).ok();
        assert_eq!(sandbox.json(&format!("{out}/summary.json"))["threads"], threads);
    }
}

#[test]
fn threads_stop_spinning_when_they_are_kept_waiting() {
    let sandbox = Sandbox::with_spec(&format!("{WIDE}speed: {{threads: 2}}"));
    let cores = fs::read_to_string("/proc/self/status").unwrap();
    let first_core = cores.split("Cpus_allowed_list:").nth(1).unwrap().trim().split(['-', ',', '\n']).next().unwrap();
    let script = format!("exec taskset -c {first_core} \"$0\" train spec.yaml --out run");
    let live = Live::of(sandbox.shell(&script).stderr(Stdio::null())).until(|| logged(&sandbox, "run") > 0);
    // Two threads on one core wait for it. Beside them and the watch, a team of two then sleeps.
    let has_spare_team = (0..100).any(|_| {
        thread::sleep(Duration::from_millis(100));
        live.threads() >= 5
    });
    assert!(has_spare_team);
}
