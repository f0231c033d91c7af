//! DiffAugment, against its definition.

use ganzoo_core::random::stream;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::torch::RandomSource;

use crate::{draft, relative_error, setup};

const COUNT: i64 = 300;

fn random() -> RandomSource {
    stream(0, "augment", Device::Cpu)
}

/// Positive images of 8 × 8, and what these options alone make of them.
fn changed(options: &str) -> [Tensor; 2] {
    let mut draft = draft("it: {type: diffaugment, color: false, translation: 0, cutout: 0}");
    draft.set(&format!("it.{options}")).unwrap();
    let augmentation: Plugin<dyn tagged::Augmentation> = draft.block("it").unwrap();
    let images = stream(1, "images", Device::Cpu).uniform(&[COUNT, 8, 8, 3]) + 1.0;
    [augmentation.build(&setup()).apply(&images, &random()), images]
}

#[test]
fn colour_is_brightness_then_saturation_then_contrast() {
    let ([found, images], random) = (changed("color=true"), random());
    let [brightness, saturation, contrast] = [(); 3].map(|()| random.uniform(&[COUNT, 1, 1, 1]).to_kind(Kind::Double));
    let x = images + brightness - 0.5;
    let grey = x.mean_dim(3, true, None);
    let x = (x - &grey) * saturation * 2.0 + grey;
    let mean = x.mean_dim([1, 2, 3].as_slice(), true, None);
    assert!(relative_error(&found, &((x - &mean) * (contrast + 0.5) + mean)) < 1e-6);
}

#[test]
fn a_translation_is_a_window_on_the_padded_image() {
    let [found, images] = changed("translation=0.25");
    let padded = images.constant_pad_nd([0, 0, 2, 2, 2, 2]);
    let matches = (0..25)
        .map(|at| padded.narrow(1, at / 5, 8).narrow(2, at % 5, 8).eq_tensor(&found).flatten(1, -1).all_dim(1, false));
    let matches = Tensor::stack(&matches.collect::<Vec<_>>(), 0);
    // Each image has one shift, and each shift occurs.
    assert!([0, 1].iter().all(|&axis| matches.any_dim(axis, false).all().int64_value(&[]) == 1));
}

#[test]
fn a_cutout_blanks_a_square_that_may_cross_the_edge() {
    let [found, images] = changed("cutout=0.5");
    let blank = found.eq(0.0);
    assert!(found.equal(&(images * blank.logical_not())));
    let sides = [2, 1].map(|across| blank.select(3, 0).any_dim(across, false).sum_dim_intlist(1, false, None));
    assert!(blank.sum_dim_intlist([1, 2, 3].as_slice(), false, None).equal(&(&sides[0] * &sides[1] * 3)));
    assert!(sides.iter().all(|side| [side.min(), side.max()].map(|it| it.int64_value(&[])) == [2, 4]));
}
