//! Mirroring.

use ganzoo_core::augment::{Augmentation, AugmentationSpec, mirror};
use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Mirrors half of the images from left to right. The critic cannot then tell an image from its mirror image, so the
    /// generator may make either. That suits photos, and not digits or text.
    pub struct Flip: Augmentation("flip") {}
}

impl AugmentationSpec for Flip {
    fn check(&self, shape: Shape) -> Result<()> {
        shape.require_images("flip")
    }

    fn build(&self, _: &Setup) -> Box<dyn Augmentation> {
        Box::new(self.clone())
    }
}

impl Augmentation for Flip {
    fn apply(&self, images: &Tensor, random: &RandomSource) -> Tensor {
        mirror(images, random)
    }
}
