//! Making a finished run longer, and a log that someone has edited.

use ganzoo_engine::spec::Spec;
use ganzoo_tests::Sandbox;

use crate::live::SPEC;

fn stored(sandbox: &Sandbox, run: &str) -> Spec {
    serde_saphyr::from_str(&sandbox.read(&format!("{run}/spec.yaml"))).unwrap()
}

#[test]
fn an_extended_run_learns_about_as_well_as_an_unbroken_one_and_evaluates_as_often() {
    let sandbox = Sandbox::with_spec("data: ring\ntrain: {steps: 3000}\neval: {metrics: [modes]}");
    sandbox.run("train spec.yaml --out unbroken").ok();
    let quality = |run: &str| sandbox.json(&format!("{run}/summary.json"))["scores"]["high_quality"].as_f64().unwrap();
    for first in [30, 500] {
        let run = first.to_string();
        sandbox.run(&format!("train spec.yaml --out {run} --set train.steps={first}")).ok();
        let before = sandbox.read(&format!("{run}/metrics.jsonl"));
        sandbox.run(&format!("resume {run} --set train.steps=3000")).ok();
        let log = sandbox.read(&format!("{run}/metrics.jsonl"));
        assert!(log.strip_prefix(&before).unwrap().matches("high_quality").count() <= 10);
        assert!(quality(&run) > 0.85 * quality("unbroken"), "{} and {}", quality(&run), quality("unbroken"));
    }
}

#[test]
fn shares_follow_the_length_each_time_and_absolute_steps_stay() {
    let spec = "data: ring\nsampler: {type: sghmc, burn_in: 80%, keep: 50, schedule: {end: 90%}}\ntrain: {log_every: 7}\neval: {metrics: []}";
    let sandbox = Sandbox::with_spec(spec);
    sandbox.run("train spec.yaml --out unbroken --set train.steps=100").ok();
    sandbox.run("train spec.yaml --out run --set train.steps=20").ok();
    for steps in [50, 100] {
        sandbox.run(&format!("resume run --set train.steps={steps}")).ok();
    }
    assert_eq!(stored(&sandbox, "run").differences(&stored(&sandbox, "unbroken")), [""; 0]);
    // Samples from what is now the burn-in do not stand for the run.
    assert_eq!(sandbox.state("run")["generator.kept.count"].int64_value(&[]), 20);
}

#[test]
fn a_run_of_a_comparison_is_extended_by_its_default_shares() {
    let sandbox =
        Sandbox::with_spec("data: ring\ntrain: {steps: 20}\neval: {every: 5, metrics: []}\ncompare: {seeds: 1}");
    sandbox.run("compare spec.yaml --out out").ok();
    sandbox.run("resume out/runs/base/seed-0 --set train.steps=60").ok();
    let spec = stored(&sandbox, "out/runs/base/seed-0");
    assert_eq!([spec.sampler.schedule().end.get(), spec.eval.every.get()], [60, 5]);
}

#[test]
fn no_edit_of_the_log_loses_its_later_lines() {
    let sandbox = Sandbox::with_spec(SPEC);
    let edits: [fn(&str) -> String; 4] = [
        |log| log.replacen('\n', "\n\n", 1),
        |log| log.replacen('\n', "\n# looks odd here\n", 3),
        |log| format!("\u{feff}{}", log.replace('\n', "\r\n")),
        |log| log.trim_end().into(),
    ];
    for (run, edit) in edits.into_iter().enumerate() {
        sandbox.run(&format!("train spec.yaml --out {run} --set train.steps=20")).ok();
        let file = format!("{run}/metrics.jsonl");
        let edited = edit(&sandbox.read(&file));
        sandbox.write(&file, &edited);
        sandbox.run(&format!("resume {run} --set train.steps=40")).ok();
        let log = sandbox.read(&file);
        assert!(
            log.starts_with(&edited) && log.lines().filter(|line| line.contains("\"step\"")).count() == 40,
            "{log}"
        );
        assert_eq!(sandbox.read(&format!("{run}/curves.csv")).matches("\nloss,critic,").count(), 40);
    }
}
