//! Geometric augmentation.

use ganzoo_core::augment::{Augmentation, AugmentationSpec, resample};
use ganzoo_core::nn::from_maps;
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;
use ganzoo_core::torch::RandomSource;

/// The side of the lattice whose points are moved. The pixels between them follow.
const LATTICE: i64 = 5;

plugin! {
    /// Turns, stretches, shifts and bends each image a little, as one hand's writing differs from another's.
    ///
    /// Each amount is drawn uniformly up to its bound. Pixels are interpolated bilinearly, and the edge is repeated. The
    /// result is linear in the image, so it works with every gradient penalty.
    pub struct Warp: Augmentation("warp") {
        /// The largest turn, in degrees.
        #[schemars(range(min = 0, max = 180))]
        rotation: f64 = 15.0,
        /// The largest change of the width, and apart from it of the height, as a share.
        #[schemars(range(min = 0, max = 0.9))]
        stretch: f64 = 0.15,
        /// The largest shift, as a share of the side.
        #[schemars(range(min = 0, max = 1))]
        translation: f64 = 0.07,
        /// The largest move of each point of a 5 × 5 lattice on its own, as a share of the side.
        #[schemars(range(min = 0, max = 1))]
        bend: f64 = 0.05,
    }
}

impl AugmentationSpec for Warp {
    fn check(&self, shape: Shape) -> Result<()> {
        shape.require_images("warp")
    }

    fn build(&self, _: &Setup) -> Box<dyn Augmentation> {
        Box::new(self.clone())
    }
}

impl Augmentation for Warp {
    fn apply(&self, images: &Tensor, random: &RandomSource) -> Tensor {
        let (count, height, width, _) = images.size4().expect("it was checked to be images");
        let draw = |side: i64, bound: f64| (random.uniform(&[count, 1, side, side]) - 0.5) * (2.0 * bound);
        // Coordinates run from -1 to 1, so a side is 2 long.
        let steps = Tensor::linspace(-1, 1, LATTICE, (Kind::Float, images.device()));
        let [x, y] = [[1, -1], [-1, 1]].map(|shape| steps.view(shape) * (draw(1, self.stretch) + 1.0));
        let (angle, aspect) = (draw(1, self.rotation.to_radians()), (height - 1) as f64 / (width - 1) as f64);
        let turned = [&x * angle.cos() - &y * angle.sin() * aspect, x * angle.sin() / aspect + y * angle.cos()];
        let moved = turned.map(|axis| axis + draw(1, 2.0 * self.translation) + draw(LATTICE, 2.0 * self.bend));
        let sources = Tensor::cat(&moved, 1).upsample_bilinear2d([height, width], true, None, None);
        resample(images, &from_maps(&sources))
    }
}
