//! What `train` writes, and what it leaves alone.

use ganzoo_core::units::numbers;
use ganzoo_tests::Sandbox;

use crate::fixtures::tiny_spec;

#[test]
fn train_writes_a_whole_run_and_never_overwrites() {
    let sandbox = Sandbox::with_spec(&tiny_spec("data: ring\nobjective: fisher"));
    sandbox.run("train spec.yaml").ok();
    for file in ["spec.yaml", "report.html", "samples/step-00000020.png", "checkpoints/step-00000020.safetensors"] {
        assert!(sandbox.path("runs/spec").join(file).is_file(), "{file}");
    }
    let log = sandbox.read("runs/spec/metrics.jsonl");
    ["gap", "omega", "lambda", "ipm"].iter().for_each(|name| assert!(log.contains(&format!("critic/{name}"))));

    sandbox.run("train spec.yaml --set seed=1").ok();
    assert_eq!(sandbox.json("runs/spec-2/summary.json")["status"], "ok");
    sandbox.run("train spec.yaml --out runs/spec").fails(2, &["already holds a run", "ganzoo resume"]);
    assert_eq!(sandbox.read("runs/spec/metrics.jsonl"), log);

    sandbox.write("thesis/spec.yaml", "mine");
    sandbox.run("train spec.yaml --out thesis").fails(2, &["not empty"]);
    assert_eq!(sandbox.path("thesis").read_dir().unwrap().count(), 1);
    assert_eq!(sandbox.read("thesis/spec.yaml"), "mine");
}

#[test]
fn a_diverging_run_stops_says_where_and_keeps_its_last_good_checkpoint() {
    let unstable = "data: ring\nobjective: least-squares\ncritic_sampler: {type: sgd, lr: 30, schedule: constant}";
    let sandbox = Sandbox::with_spec(&tiny_spec(unstable));
    let outcome = sandbox.run("train spec.yaml --out run --set train.checkpoint_every=1");
    outcome.fails(1, &["diverged at step", "chain 0", "`adversarial`"]);
    assert_eq!(sandbox.json("run/summary.json")["status"], "diverged");
    assert!(sandbox.state("run").values().flat_map(numbers).all(f64::is_finite));
}
