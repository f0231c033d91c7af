//! Differentiable augmentation.

use ganzoo_core::augment::{Augmentation, AugmentationSpec, offsets, translate};
use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// DiffAugment (Zhao and others, 2020): random colour, translation and cutout, on real and fake images alike and on
    /// both players' turns. Each is linear in the image, so it works with every gradient penalty.
    pub struct DiffAugment: Augmentation("diffaugment") {
        /// Whether brightness, saturation and contrast change.
        color: bool = true,
        /// The largest shift, as a share of the side.
        #[schemars(range(min = 0, max = 1))]
        translation: f64 = 0.125,
        /// The side of the square that is blanked, as a share of the image's.
        #[schemars(range(min = 0, max = 1))]
        cutout: f64 = 0.5,
    }
}

impl AugmentationSpec for DiffAugment {
    fn check(&self, shape: Shape) -> Result<()> {
        shape.require_images("diffaugment")
    }

    fn build(&self, _: &Setup) -> Box<dyn Augmentation> {
        Box::new(self.clone())
    }
}

impl Augmentation for DiffAugment {
    fn apply(&self, images: &Tensor, random: &RandomSource) -> Tensor {
        let mut images = if self.color { recolour(images, random) } else { images.shallow_clone() };
        if self.translation > 0.0 {
            images = translate(&images, self.translation, random);
        }
        if self.cutout > 0.0 {
            let [rows, columns] = [1, 2].map(|axis| band(&images, axis, self.cutout, random));
            images = images.g_mul(&rows.logical_and(&columns).logical_not());
        }
        images
    }
}

fn recolour(images: &Tensor, random: &RandomSource) -> Tensor {
    let draw = || random.uniform(&[images.size()[0], 1, 1, 1]);
    let stretch =
        |images: Tensor, axes: &[i64], factor: Tensor| images.mean_dim(axes, true, None).lerp_tensor(&images, &factor);
    let saturated = stretch(images + (draw() - 0.5), &[3], draw() * 2.0);
    stretch(saturated, &[1, 2, 3], draw() + 0.5)
}

/// Which positions along `axis` lie in a band around a random centre.
fn band(images: &Tensor, axis: usize, share: f64, random: &RandomSource) -> Tensor {
    let side = images.size()[axis];
    let length = (side as f64 * share).round() as i64;
    let within = offsets(images, axis, side, random) + length / 2;
    within.ge(0).logical_and(&within.lt(length))
}
