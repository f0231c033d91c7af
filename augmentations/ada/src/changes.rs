//! The changes that are made to images, each with its own chance.

use std::f64::consts::{FRAC_PI_2, LN_2, TAU};

use ganzoo_core::augment::resample;
use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

/// The deviations of the paper.
const SHIFT: f64 = 0.125;
const LOG2_ZOOM: f64 = 0.2;
const BRIGHTNESS: f64 = 0.2;
const LOG2_CONTRAST: f64 = 0.5;
const LOG2_SATURATION: f64 = 1.0;

/// Draws a number for each image, which is 0 unless the change is made to it.
pub struct Amounts<'a> {
    pub count: i64,
    pub probability: &'a Tensor,
    pub random: &'a RandomSource,
}

impl Amounts<'_> {
    fn chosen(&self, amounts: Tensor) -> Tensor {
        amounts * self.random.uniform(&[self.count, 1, 1]).lt_tensor(self.probability)
    }

    fn uniform(&self) -> Tensor {
        self.chosen(self.random.uniform(&[self.count, 1, 1]))
    }

    fn normal(&self, deviation: f64, numbers: i64) -> Tensor {
        self.chosen(self.random.normal(&[self.count, 1, numbers]) * deviation)
    }

    fn factor(&self, log2_deviation: f64) -> Tensor {
        self.normal(log2_deviation * LN_2, 1).exp()
    }

    /// −1 for half of the chosen images, and else 1.
    fn sign(&self) -> Tensor {
        (self.uniform() * 2.0).floor() * -2.0 + 1.0
    }
}

/// Mirrors, turns by quarters and freely, zooms, stretches and shifts `[N, H, W, C]` images, in one resampling.
pub fn geometry(images: &Tensor, amounts: &Amounts) -> Tensor {
    let (_, height, width, _) = images.size4().expect("they are images");
    let angle = (amounts.uniform() * 4.0).floor() * FRAC_PI_2 + amounts.uniform() * TAU;
    let (zoom, stretch) = (amounts.factor(LOG2_ZOOM), amounts.factor(LOG2_ZOOM));
    let (across, down) = (&zoom * &stretch * amounts.sign(), zoom / stretch);
    // Each side runs from −1 to 1, so a turn must allow for their ratio.
    let (cos, sin, ratio) = (angle.cos(), angle.sin(), (height - 1) as f64 / (width - 1).max(1) as f64);
    let shift = amounts.normal(2.0 * SHIFT, 2).chunk(2, 2);
    let top = Tensor::cat(&[&(&cos * &across), &(&sin * &down * -ratio), &shift[0]], 2);
    let bottom = Tensor::cat(&[&(sin * across / ratio), &(cos * down), &shift[1]], 2);
    let places =
        Tensor::affine_grid_generator(&Tensor::cat(&[top, bottom], 1), [amounts.count, 1, height, width], true);
    resample(images, &places)
}

/// Changes the brightness and the contrast, inverts the luma, turns the hue and changes the saturation.
pub fn colour(images: &Tensor, amounts: &Amounts) -> Tensor {
    let each = |amount: Tensor| amount.unsqueeze(3);
    let images = (images + each(amounts.normal(BRIGHTNESS, 1))) * each(amounts.factor(LOG2_CONTRAST));
    let luma = images.mean_dim(3, true, None);
    let inverted = &luma * each(amounts.sign());
    if images.size()[3] != 3 {
        return inverted;
    }
    // A turn about the grey axis, on which the chroma has no part.
    let (chroma, hue) = (images - luma, each(amounts.uniform() * TAU));
    let across = (chroma.roll([1], [3]) - chroma.roll([-1], [3])) / 3_f64.sqrt();
    inverted + (chroma * hue.cos() + across * hue.sin()) * each(amounts.factor(LOG2_SATURATION))
}
