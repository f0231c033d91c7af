//! A project that has moved, and a comparison that has lost its plan.

use std::fs;

use ganzoo_tests::Sandbox;

use crate::live::SPEC;
use crate::outputs::table_run;

#[test]
fn a_project_that_moves_with_its_data_goes_on() {
    let old = table_run();
    let compare = |seeds: u8| format!("compare spec.yaml --out out --set compare.seeds={seeds}");
    old.run(&compare(1)).ok();
    let new = Sandbox::default();
    for name in ["spec.yaml", "data", "run", "out"] {
        fs::rename(old.path(name), new.path(name)).unwrap();
    }
    new.run("sample run --out data/t.csv").fails(2, &["the run's data"]);
    new.run("eval run --metrics swd").ok();
    new.run("resume run --set train.steps=6").ok();
    new.run("resume out/runs/base/seed-0").ok();
    assert!(new.run(&compare(2)).stderr.contains("training 1 of 2 runs"));
}

#[test]
fn a_comparison_goes_on_without_its_plan() {
    let sandbox = Sandbox::with_spec(&format!("{SPEC}compare: {{seeds: 1, budget: {{seconds: 0.1}}}}"));
    sandbox.run("compare spec.yaml --out out").ok();
    let (plan, results) = (sandbox.read("out/plan.json"), sandbox.read("out/results.csv"));
    for damaged in [Some(&plan[..plan.len() / 2]), Some(""), Some("{\"format\": 1}"), None] {
        match damaged {
            Some(text) => {
                sandbox.write("out/plan.json", text);
                sandbox.run("report out").fails(2, &["ganzoo compare"]);
            }
            None => fs::remove_file(sandbox.path("out/plan.json")).unwrap(),
        }
        assert!(sandbox.run("compare spec.yaml --out out").stderr.contains("already done"));
        assert_eq!((sandbox.read("out/plan.json"), sandbox.read("out/results.csv")), (plan.clone(), results.clone()));
    }
    sandbox.write("out/plan.json", "{\"format\": 99}");
    sandbox.run("compare spec.yaml --out out").fails(2, &["newer ganzoo"]);
}
