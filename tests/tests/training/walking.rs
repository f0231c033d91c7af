//! `sample --truncation` and `sample --walk`.

use std::io::Cursor;

use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_engine::sample::walk::Walk;
use ganzoo_engine::sample::{Order, draw};
use ganzoo_tests::Sandbox;
use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use crate::fixtures::{images, largest_gap, learn, trainer};

fn order(count: i64, truncation: f64, class: Option<&str>) -> Order<'_> {
    Order { count, seed: 0, latents: None, chain: None, class, truncation }
}

#[test]
fn truncation_narrows_the_samples_towards_those_of_their_own_class() {
    for generator in ["dcgan", "r3gan", "stylegan2"] {
        let generator = format!("generator={{type: {generator}, width: 8}}");
        let mut run = trainer(&images([8, 8, 8, 3], 2), &[&generator, "labels={conditional: true}", "sampler.lr=0.01"]);
        learn(&mut run, 5);
        let samples = |truncation, class| draw(&run.gan, order(64, truncation, Some(class))).unwrap().samples;
        let [none, half, full] = [0.0, 0.5, 1.0]
            .map(|it| samples(it, "0").to_kind(Kind::Float).std_dim(0, false, false).mean(None).double_value(&[]));
        assert!(none < 0.1 && half > 1.0 && full > 1.2 * half, "{generator}: {none} {half} {full}");
        assert!(largest_gap(&samples(0.0, "0"), &samples(0.0, "1")) > 0.0, "{generator}");
        assert!(largest_gap(&samples(0.9999, "0"), &samples(1.0, "0")) <= 1.0, "{generator}");
    }
}

#[test]
fn a_walk_is_closed_and_its_latents_are_unit_gaussians_throughout() {
    let gan = trainer(&images([8, 8, 8, 3], 2), &["generator.latent=50"]).gan;
    let walk = Walk::new(&gan, &order(400, 1.0, None)).unwrap();
    assert!(largest_gap(&walk.latents(0.0), &walk.latents(1.0)) < 1e-5);
    for progress in [0.0, 0.125, 0.3, 0.5] {
        assert!(largest_gap(&walk.latents(progress).std(true), &Tensor::from(1.0)) < 0.02);
    }
}

#[test]
fn a_walk_through_a_posterior_is_a_smooth_gif() {
    let sandbox = Sandbox::with_spec(
        "data: {type: npy, path: x.npy}\ngenerator: {width: 8}\ncritic: {width: 4}\nsampler: sghmc\ntrain: {steps: 20, batch: 8}\neval: {metrics: []}",
    );
    ganzoo_data::write_npy(&sandbox.path("x.npy"), &images([16, 16, 16, 1], 2).train.samples).unwrap();
    sandbox.run("train spec.yaml --out run").ok();
    sandbox.run("sample run --walk -n 4 --frames 100 --truncation 0.9 --out walk.GIF").ok();
    let gif = GifDecoder::new(Cursor::new(std::fs::read(sandbox.path("walk.GIF")).unwrap())).unwrap();
    let frames: Vec<Tensor> =
        gif.into_frames().map(|it| Tensor::from_slice(it.unwrap().buffer()).to_kind(Kind::Float)).collect();
    assert_eq!((frames.len(), frames[0].numel()), (100, 34 * 34 * 4));
    let gap = |a: usize, b: usize| (&frames[a] - &frames[b % 100]).abs().mean(None).double_value(&[]);
    assert!((0..100).all(|frame| gap(frame, frame + 1) < 0.3 * gap(0, 50)));

    sandbox.run("sample run --walk --out walk.png").fails(2, &[".gif"]);
    sandbox.run("sample run --out walk.gif").fails(2, &["--walk"]);
    for truncation in ["-0.5", "nan", "70"] {
        sandbox.run(&format!("sample run --truncation {truncation} --out grid.png")).fails(2, &["--truncation"]);
    }
}
