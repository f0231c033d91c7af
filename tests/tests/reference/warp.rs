//! The `warp` augmentation, on images whose pixels hold their own coordinates.

use ganzoo_core::random::stream;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::tch::{Device, Kind, Tensor};

use crate::draft;
use crate::relative_error;

const SIZE: [i64; 2] = [21, 41];

/// The same draws at every call.
fn warp(options: &str, images: &Tensor) -> Tensor {
    let mut draft = draft("warp: {type: warp, rotation: 0, stretch: 0, translation: 0, bend: 0}");
    options.split_whitespace().for_each(|option| draft.set(&format!("warp.{option}")).unwrap());
    let warp: Plugin<dyn tagged::Augmentation> = draft.block("warp").unwrap();
    warp.build(&crate::setup()).apply(images, &stream(0, "warp", Device::Cpu))
}

/// Where the pixel 5 to the right of the centre comes from in each of many images, as rows and columns from the centre.
fn sources(options: &str) -> [Tensor; 2] {
    let axes = SIZE.map(|side| Tensor::arange(side, (Kind::Float, Device::Cpu)) - side / 2);
    let images = Tensor::stack(&Tensor::meshgrid_indexing(&axes, "ij"), 2).expand([500, -1, -1, -1], false);
    let pixel = warp(options, &images).select(1, SIZE[0] / 2).select(1, SIZE[1] / 2 + 5);
    [0, 1].map(|axis| pixel.select(1, axis))
}

fn assert_spans(values: Tensor, bound: f64) {
    let [low, high] = [values.min(), values.max()].map(|it| it.double_value(&[]));
    assert!([-low, high].iter().all(|end| (0.95 * bound - 1e-4..=bound + 1e-4).contains(end)), "{low} to {high}");
}

#[test]
fn each_option_is_the_bound_of_its_own_change() {
    let [y, x] = sources("rotation=30");
    assert_spans(y.hypot(&x) - 5.0, 0.0);
    assert_spans(y.atan2(&x).rad2deg(), 30.0);
    let [y, x] = sources("stretch=0.2");
    assert_spans(y, 0.0);
    assert_spans(x - 5.0, 1.0);
    let [y, x] = sources("translation=0.1");
    assert_spans(y, 2.0);
    assert_spans(x - 5.0, 4.0);
}

#[test]
fn it_has_the_derivatives_of_a_linear_map() {
    let random = stream(1, "images", Device::Cpu);
    let [images, weights, probe] = [(); 3].map(|()| random.normal(&[2, 9, 7, 3]).set_requires_grad(true));
    let map = |images: &Tensor| warp("rotation=20 stretch=0.2 translation=0.1 bend=0.1", images);
    let gradient = Tensor::run_backward(&[(map(&images) * &weights).sum(None)], &[&images], true, true).remove(0);
    let product = (gradient * &probe).sum(None);
    assert!(relative_error(&product, &(map(&probe) * &weights).sum(None)) < 1e-5);
    assert!(relative_error(&Tensor::run_backward(&[product], &[&weights], false, false)[0], &map(&probe)) < 1e-5);
}
