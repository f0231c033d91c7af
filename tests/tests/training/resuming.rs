//! A run that stops goes on as if it had not.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use ganzoo_core::data::Dataset;
use ganzoo_core::tch::Device;
use ganzoo_data::write_npy;
use ganzoo_engine::checkpoint::Checkpoint;
use ganzoo_engine::train::{Gan, Trainer};
use ganzoo_tests::{Outcome, Sandbox};

use crate::fixtures::{TINY_DCGAN, assert_identical, images, learn, normal, pairs, tiny_spec, trainer, vectors};

fn assert_resumes_exactly(data: &Dataset, steps: u64, settings: &[&str]) {
    let mut unbroken = trainer(data, &[settings, &[&format!("train.steps={steps}")]].concat());
    let sandbox = Sandbox::default();
    learn(&mut unbroken, steps / 2);
    unbroken.gan.checkpoint(0.0).save(&sandbox.path("half")).unwrap();
    learn(&mut unbroken, steps / 2);

    let gan = Gan::restore(&Checkpoint::load(&sandbox.path("half")).unwrap(), Device::Cpu).unwrap();
    let mut resumed = Trainer::new(gan, data).unwrap();
    learn(&mut resumed, steps / 2);
    assert_identical(&unbroken.gan.state.tensors(), &resumed.gan.state.tensors(), &settings.join(" "));
}

#[test]
fn every_pair_resumes_exactly() {
    for (objective, sampler) in pairs() {
        assert_resumes_exactly(&vectors(), 100, &[&format!("objective={objective}"), &format!("sampler={sampler}")]);
    }
}

#[test]
fn running_statistics_kept_samples_labels_and_regularizers_resume_exactly() {
    let settings = [
        TINY_DCGAN[0],
        "critic={type: conv-ssl, width: 2, norm: spectral, dropout: 0.3}",
        "objective=fisher",
        "regularizers=[r1, lecam]",
        "augment=[diffaugment, warp]",
        "sampler={type: sgnht, burn_in: 1, keep_every: 1, keep: 2, schedule: {type: cyclical, period: 2, explore: 0.5}}",
        "chains={generator: 2, critic: 2}",
        "labels={count: 6, head: fake-class, conditional: true}",
        "train.critic_steps=2",
    ];
    assert_resumes_exactly(&images([20, 8, 8, 1], 3), 8, &settings);
}

fn logged_steps(sandbox: &Sandbox, run: &str) -> Vec<u64> {
    let step = |line| serde_json::from_str::<ganzoo_records::Line>(line).unwrap().step;
    sandbox.read(&format!("{run}/metrics.jsonl")).lines().map(step).collect()
}

#[test]
fn a_changed_model_or_changed_data_is_refused_and_more_steps_are_allowed() {
    let fixed = "{type: adam, schedule: {start: 5, end: 25}}";
    let more = format!("data: {{type: npy, path: x.npy}}\nsampler: {fixed}\ncritic_sampler: {fixed}");
    let sandbox = Sandbox::with_spec(&tiny_spec(&more));
    write_npy(&sandbox.path("x.npy"), &normal(&[40, 2], 0)).unwrap();
    sandbox.run("train spec.yaml --out run").ok();
    let spec = sandbox.read("run/spec.yaml");
    sandbox.run("resume run --set critic.hidden=[9] --set seed=4").fails(2, &["critic.hidden", "seed"]);
    assert_eq!(sandbox.read("run/spec.yaml"), spec);

    sandbox.run("resume run --set train.steps=30").ok();
    sandbox.run("train spec.yaml --out longer --set train.steps=30").ok();
    assert_identical(&sandbox.state("run"), &sandbox.state("longer"), "an extended run");
    sandbox.run("resume run").ok();
    assert_eq!(logged_steps(&sandbox, "run"), [5, 10, 15, 20, 25, 30]);

    fs::remove_dir_all(sandbox.path("longer/checkpoints")).unwrap();
    sandbox.run("resume longer").ok();
    assert_identical(&sandbox.state("run"), &sandbox.state("longer"), "a run resumed from step 0");

    write_npy(&sandbox.path("x.npy"), &normal(&[40, 2], 1)).unwrap();
    sandbox.run("resume run --set train.steps=40").fails(2, &["`data`", "changed"]);
}

#[test]
fn a_run_is_the_same_alone_in_a_parallel_comparison_or_evaluated_more_often() {
    let sandbox = Sandbox::with_spec(&tiny_spec("data: ring\nobjective: wgan-gp\nsampler: sghmc\nseed: 0"));
    let spec = "spec.yaml --set generator.norm=batch --set eval.metrics=[modes] --set eval.samples=100";
    sandbox.run(&format!("train {spec} --out alone")).ok();
    sandbox.run(&format!("train {spec} --out watched --set eval.every=7")).ok();
    assert_identical(&sandbox.state("alone"), &sandbox.state("watched"), "a run evaluated more often");

    sandbox.run(&format!("compare {spec} --out many --jobs 2 --set compare.seeds=3")).ok();
    let files = walkdir::WalkDir::new(sandbox.path("many")).into_iter().flatten();
    let runs = files.filter(|entry| entry.file_name() == "checkpoints").map(|entry| entry.path().with_file_name(""));
    let first_seed = |run: &std::path::PathBuf| {
        fs::read_to_string(run.join("spec.yaml")).unwrap().lines().any(|line| line == "seed: 0")
    };
    let twin = runs.into_iter().find(first_seed).unwrap();
    assert_identical(&sandbox.state("alone"), &sandbox.state(twin.to_str().unwrap()), "a run in a comparison");
}

#[test]
fn ctrl_c_writes_a_checkpoint_that_resumes_exactly() {
    // A schedule that is a share of the run would change with the run's length.
    let constant = "data: ring\nsampler: {type: adam, schedule: constant}\ncritic_sampler: {schedule: constant}";
    let sandbox = Sandbox::with_spec(&tiny_spec(constant));
    let endless = "--set train.steps=1e9 --set train.checkpoint_every=1e9 --set eval.every=1e9";
    let mut command = sandbox.command(&format!("train spec.yaml --out run {endless}"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let started = || fs::metadata(sandbox.path("run/metrics.jsonl")).is_ok_and(|file| file.len() > 0);
    while !started() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(10));
    }
    Outcome::of(std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).ok();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("ganzoo resume run"));
    let summary = sandbox.json("run/summary.json");
    assert_eq!(summary["status"], "stopped");

    let steps = summary["step"].as_u64().unwrap() + 3;
    sandbox.run(&format!("resume run --set train.steps={steps}")).ok();
    let (spec, data) = ganzoo_engine::spec::Draft::read(&sandbox.path("run/spec.yaml")).unwrap().load().unwrap();
    let mut unbroken = Trainer::new(Gan::new(spec, data.info().unwrap(), Device::Cpu).unwrap(), &data).unwrap();
    learn(&mut unbroken, steps);
    assert_identical(&sandbox.state("run"), &unbroken.gan.state.tensors(), "an interrupted run");
    assert!(logged_steps(&sandbox, "run").is_sorted_by(|a, b| a < b));
}
