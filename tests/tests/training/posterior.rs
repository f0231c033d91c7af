//! Which posterior samples a run keeps, and what it says of them.

use ganzoo_core::tch::Tensor;
use ganzoo_tests::Sandbox;

use crate::fixtures::{normal, tiny_spec, trainer, vectors};

#[test]
fn the_newest_samples_are_kept_within_the_memory_bound() {
    let sampler = "sampler={type: sghmc, burn_in: 2, keep_every: 2, keep: 1000, schedule: constant}";
    // Two chains of 42,003 weights take a third of a MiB.
    let mut run = trainer(&vectors(), &[sampler, "generator.hidden=[6000]", "chains={generator: 2, kept_mib: 1}"]);
    let history: Vec<Tensor> = (0..13)
        .map(|_| {
            run.step();
            run.gan.generators.network.weights.copy()
        })
        .collect();
    let state = run.gan.state.tensors();
    let kept = state.iter().filter(|(name, _)| name.starts_with("generator.kept."));
    assert!(kept.map(|(_, tensor)| tensor.numel() * 4).sum::<usize>() <= 1 << 20);
    let newest = [8, 10, 12].map(|step| &history[step - 1]);
    assert!(run.gan.generators.members().network.weights.equal(&Tensor::cat(&newest, 0)));
}

#[test]
fn every_cycle_after_the_first_gives_its_last_samples() {
    let mut run = trainer(&vectors(), &["sampler={type: sghmc, schedule: cyclical}", "train.steps=200"]);
    let history: Vec<Tensor> = (0..200)
        .map(|_| {
            run.step();
            run.gan.generators.network.weights.copy()
        })
        .collect();
    let expected: Vec<&Tensor> = [100, 150, 200].into_iter().flat_map(|end| &history[end - 4..end]).collect();
    assert!(run.gan.generators.members().network.weights.equal(&Tensor::cat(&expected, 0)));
}

/// Two classes either side of a line, and unfamiliar points on it.
fn two_classes(more: &str) -> Sandbox {
    let spec = format!(
        "data: {{type: table, path: known.csv, label: kind}}\nobjective: standard\nlabels: {{count: 20}}\n{more}"
    );
    let sandbox = Sandbox::with_spec(&tiny_spec(&spec));
    let noise = ganzoo_core::units::numbers(&(normal(&[400], 0) * 0.2));
    let row = |(index, pair): (usize, &[f64])| {
        format!("{},{},{}\n", pair[0] + [-2.0, 2.0][index % 2], pair[1], ["a", "b"][index % 2])
    };
    sandbox.write("known.csv", "x,y,kind\n".to_owned() + &noise.chunks(2).enumerate().map(row).collect::<String>());
    ganzoo_data::write_npy(&sandbox.path("between.npy"), &(normal(&[100, 2], 1) * 0.1)).unwrap();
    ganzoo_data::write_npy(&sandbox.path("wider.npy"), &normal(&[100, 3], 1)).unwrap();
    sandbox
}

#[test]
fn a_run_says_whether_its_chains_agree() {
    let sandbox = two_classes("sampler: {type: sghmc, burn_in: 5, keep_every: 1, keep: 12}");
    let printed = sandbox.run("train spec.yaml --out run --set chains.generator=3 --set chains.critic=2").ok();
    let found = &sandbox.json("run/summary.json")["convergence"];
    for (index, (family, chains)) in [("sample statistics", 3), ("predictions", 2)].into_iter().enumerate() {
        let entry = &found[index];
        assert!(entry["of"] == family && entry["chains"] == chains && entry["draws"] == 12, "{entry}");
        // So early, each chain is still near its own random start.
        assert!(entry["median_r_hat"].as_f64().unwrap() > 1.3, "{entry}");
        assert!(printed.contains(&format!("{family}: R̂")));
    }
    assert_eq!(std::fs::read_to_string(sandbox.path("run/report.html")).unwrap().matches("not converged").count(), 2);

    sandbox.run("train spec.yaml --out plain --set sampler=adam").ok();
    assert_eq!(sandbox.json("plain/summary.json")["convergence"], serde_json::json!([]));
}

#[test]
fn a_critic_is_less_sure_of_unfamiliar_inputs() {
    let sandbox = two_classes("critic_sampler: {type: adam, lr: 0.02}");
    let train = |file: &str, more: &str| {
        let unfamiliar = format!("--set eval.unfamiliar.type=npy --set eval.unfamiliar.path={file}.npy");
        sandbox.run(&format!("train spec.yaml --out {file} --set train.steps=200 {unfamiliar} {more}"))
    };
    train("between", "--set labels=null").fails(2, &["needs a `labels` block"]);
    train("wider", "").fails(2, &["eval.unfamiliar"]);
    train("between", "").ok();
    let summary = sandbox.json("between/summary.json");
    assert!(summary["scores"]["validation_unfamiliar_auroc"].as_f64().unwrap() > 0.95, "{summary}");
    assert_eq!(summary["directions"]["validation_unfamiliar_auroc"], "higher");
}
