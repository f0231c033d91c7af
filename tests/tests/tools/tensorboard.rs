use ganzoo_tests::Sandbox;

use crate::check_in_python;

#[test]
fn tensorboard_reads_each_logged_number_once_after_a_resume() {
    let sandbox = Sandbox::with_spec("{data: ring, train: {steps: 6, log_every: 2}, eval: {every: 6, samples: 100}}");
    sandbox.run("train spec.yaml --out run").ok();
    sandbox.run("resume run --set train.steps=12").ok();
    check_in_python(&sandbox, "read_events.py", &["run"]);
}
