//! The row of real data, and the flags of a run.

use ganzoo_tests::Sandbox;
use serde_json::json;

use crate::IMAGE_SPEC;
use crate::number;
use crate::write_images;
use crate::write_vectors;

#[test]
fn real_data_is_scored_against_other_real_data_however_little_there_is() {
    let sandbox = Sandbox::with_spec(
        "data: {type: npy, path: a.npy}\ntrain: {steps: 2}\neval: {samples: 200, real_samples: 400}",
    );
    for (index, (rows, settings, counts)) in [
        (1000, "", [200, 400]),
        (1000, "--set data.hold_out=0.3", [200, 400]),
        (1000, "--set data.hold_out=0.3 --set eval.split=held-out", [200, 300]),
        (100, "", [50, 50]),
    ]
    .into_iter()
    .enumerate()
    {
        write_vectors(&sandbox, "a.npy", [rows, 8], 0.0);
        sandbox.run(&format!("train spec.yaml --out {index} {settings}")).ok();
        let summary = sandbox.json(&format!("{index}/summary.json"));
        let (floor, swd) = (&summary["floor"], number(&summary["floor"]["scores"], "swd"));
        assert_eq!([&floor["samples"], &floor["real_samples"]], counts);
        assert!(swd > 0.05 && swd < number(&summary["scores"], "swd") / 2.0, "{summary}");
        // Only samples that were held out can show what `copied` is for fresh ones.
        assert_eq!(floor["scores"]["copied"].as_f64().map(|share| share < 0.05), (index == 1).then_some(true));
    }
}

#[test]
fn a_collapsed_generator_is_flagged_and_a_sound_one_is_not() {
    let sandbox =
        Sandbox::with_spec("data: {type: npy, path: a.npy}\ntrain: {steps: 300}\neval: {every: 100%, metrics: []}");
    write_vectors(&sandbox, "a.npy", [500, 3], 0.0);
    assert!(!sandbox.run("train spec.yaml --out sound").ok().contains("warning"));
    let printed = sandbox.run("train spec.yaml --out narrow --set generator.gain=0.1 --set sampler.lr=0").ok();
    assert!(printed.contains("has collapsed") && sandbox.read("narrow/report.html").contains("has collapsed"));
    assert_eq!(sandbox.json("narrow/summary.json")["flags"], json!(["collapsed"]));
}

#[test]
fn a_critic_that_knows_its_training_samples_is_flagged() {
    let spec =
        "data: {type: npy, path: a.npy}\nobjective: standard\ntrain: {steps: 2000}\neval: {every: 100%, metrics: []}";
    let sandbox = Sandbox::with_spec(spec);
    for (rows, held_out, is_flagged) in [(60, 0.5, true), (30, 0.0, true), (20_000, 0.5, false), (20_000, 0.0, false)] {
        write_vectors(&sandbox, "a.npy", [rows, 40], 0.0);
        let printed =
            sandbox.run(&format!("train spec.yaml --out {rows}-{held_out} --set data.hold_out={held_out}")).ok();
        assert_eq!(printed.contains("critic is overfitted"), is_flagged, "{printed}");
    }
}

#[test]
fn samples_are_drawn_above_their_nearest_training_images() {
    let sandbox = Sandbox::with_spec(IMAGE_SPEC);
    write_images(&sandbox, "real", 30, 130.0);
    sandbox.run("train spec.yaml --out run --set eval.metrics=[]").ok();
    let picture = image::open(sandbox.path("run/samples/neighbours.png")).unwrap().into_luma8();
    assert_eq!(picture.dimensions(), (98, 38));
    // An untrained generator draws mid-grey, which is nearer to the class around 130 than to the one around 230.
    assert!((0..10).all(|column| (1..4).all(|row| picture[(10 * column + 4, 10 * row + 4)][0] < 190)));
    assert!(sandbox.read("run/report.html").contains("Nearest training images"));
}
