//! `copied`, on fresh samples and on copies.

use ganzoo_core::tch::{Kind, Tensor};

use crate::normal;
use crate::score;

fn copied(real: &Tensor, fake: &Tensor) -> f64 {
    score("copied", real, fake)["copied"]
}

#[test]
fn fresh_vectors_score_about_0_and_noisy_copies_about_1_in_any_dimension_and_unit() {
    for (width, noise) in [(1, 1e-6), (2, 1e-3), (5, 0.02), (50, 0.3)] {
        let units = (normal(9, 1, width) * 4.0).exp();
        let real = normal(0, 1000, width);
        let [fresh, copies] = [normal(1, 1000, width), &real + normal(2, 1000, width) * noise];
        let mixed = Tensor::cat(&[fresh.narrow(0, 0, 500), copies.narrow(0, 0, 500)], 0);
        for (fake, expected) in [(fresh, 0.0), (mixed, 0.5), (copies, 1.0)] {
            let found = copied(&(&real * &units), &(fake * &units));
            assert!((found - expected).abs() < 0.08, "{found} in {width} dimensions, for {expected}");
        }
    }
}

#[test]
fn noisy_copies_of_images_are_found_though_each_is_filed_twice() {
    let smooth = |seed| {
        (normal(seed, 300, 48).view([300, 3, 4, 4]) * 50.0 + 128.0).upsample_bilinear2d([24, 24], false, None, None)
    };
    let bytes = |planes: Tensor| planes.permute([0, 2, 3, 1]).clamp(0, 255).to_kind(Kind::Uint8);
    let noisy = bytes(smooth(0) + normal(2, 300, 1728).view([300, 3, 24, 24]) * 20.0);
    for real in [bytes(smooth(0)), bytes(smooth(0).repeat([2, 1, 1, 1]))] {
        assert!(copied(&real, &noisy) > 0.95 && copied(&real, &bytes(smooth(1))) < 0.05);
    }
}

#[test]
fn rows_that_repeat_by_chance_are_not_copies() {
    let [real, fresh] = [0, 1].map(|seed| normal(seed, 1000, 3).round());
    assert!(copied(&real, &fresh) < 0.08);
    assert_eq!(copied(&real.narrow(0, 0, 2), &(fresh + 100.0)), 0.0);
}
