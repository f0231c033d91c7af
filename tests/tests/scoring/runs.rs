use ganzoo_core::tch::Kind;
use ganzoo_engine::run::RunFolder;
use ganzoo_engine::train::Ensemble;
use ganzoo_tests::Sandbox;

use crate::IMAGE_SPEC;
use crate::eval;
use crate::number;
use crate::write_images;

fn trained(overrides: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(IMAGE_SPEC);
    write_images(&sandbox, "real", 30, 60.0);
    sandbox.run(&format!("train spec.yaml --out run {overrides}")).ok();
    sandbox
}

#[test]
fn a_run_scores_the_same_in_training_afterwards_and_from_its_exported_pngs() {
    let sandbox = trained("--set chains.generator=3");
    let summary = sandbox.json("run/summary.json");
    sandbox.run("sample run -n 50 --out fakes/").ok();
    let flags = "--metrics fid,kid,is,coverage --features classifier --set eval.features.steps=50";
    let exported = eval(&sandbox, &format!("--real real --fake fakes {flags}"));
    let afterwards = eval(&sandbox, "run");
    assert_eq!(exported["protocol"], summary["protocol"]);
    for name in ["fid", "kid", "is", "coverage"] {
        assert_eq!(exported[name], afterwards[name]);
        // Training may use another number of threads, which rounds differently.
        let (then, now) = (number(&summary["scores"], name), number(&afterwards, name));
        assert!((then - now).abs() <= 1e-5 * now.abs(), "{name}: {then} and {now}");
    }
    assert_ne!(eval(&sandbox, "run --chain 1")["fid"], afterwards["fid"]);
}

#[test]
fn another_count_network_or_resizing_is_another_protocol() {
    let sandbox = trained("");
    let changes = [
        "",
        "-n 40",
        "--set eval.real_samples=40",
        "--features pixels",
        "--features pixels --set eval.features.size=4",
        "--set eval.features.steps=20",
    ];
    let protocols =
        changes.map(|change| eval(&sandbox, &format!("run --metrics fid {change}"))["protocol"].to_string());
    assert_eq!(std::collections::BTreeSet::from(protocols).len(), changes.len());
}

#[test]
fn a_conditional_run_is_judged_on_the_classes_that_it_was_asked_for() {
    let training = "--set objective=standard --set sampler.lr=3e-3 --set train.steps=300 --set eval.every=300";
    let sandbox = trained(&format!("{training} --set labels.conditional=true --set eval.metrics=class-match"));
    let scores = &sandbox.json("run/summary.json")["scores"];
    assert!(number(scores, "class_match") > 0.9, "{scores}");
    assert_eq!(eval(&sandbox, "run")["class_match"], scores["class_match"]);
    assert!(eval(&trained(""), "run --metrics class-match").get("class_match").is_none());
}

#[test]
fn a_latent_gives_the_same_image_in_any_batch() {
    let norms = "--set generator=dcgan --set generator.norm=batch --set generator.width=8";
    for sampler in ["adam", "sghmc --set chains.generator=2 --set sampler.burn_in=1"] {
        let sandbox = trained(&format!("{norms} --set eval.metrics=[] --set sampler={sampler}"));
        let gan = RunFolder::open(&sandbox.path("run")).unwrap().gan(None).unwrap();
        let ensemble = Ensemble::of(&gan);
        let latents = ensemble.latents(64, 0);
        let together = ensemble.generate(&latents, None).samples.to_kind(Kind::Int);
        for index in [0, 17, 63] {
            let alone = ensemble.generate(&latents.narrow(0, index, 1), None).samples;
            assert!((together.narrow(0, index, 1) - alone).abs().max().int64_value(&[]) <= 1);
        }
    }
}

#[test]
fn data_that_has_moved_can_be_named() {
    let sandbox = trained("");
    let before = eval(&sandbox, "run");
    std::fs::rename(sandbox.path("real"), sandbox.path("moved")).unwrap();
    sandbox.run("eval run").fails(2, &["--real"]);
    assert_eq!(eval(&sandbox, "run --real moved"), before);
}
