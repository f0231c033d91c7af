//! What the frozen network is shown of an image.

use ganzoo_core::nn::Pass;
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;

/// A bilinear resizing of `[N, H, W, C]` images. While training, each has its own zoom, and a shift of up to half a pixel.
///
/// On a fixed grid, the network's strides would leave patterns that a generator can draw unseen.
pub struct View {
    pub size: [i64; 2],
    /// The bound on the zoom's logarithm.
    pub zoom: f64,
}

impl View {
    pub fn of(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let random = pass.mode.training.filter(|_| self.zoom > 0.0);
        if random.is_none() && images.size()[1..3] == self.size {
            return images.shallow_clone();
        }
        let draw = || match random {
            Some(random) => random.uniform(&[images.size()[0], 1]) - 0.5,
            None => Tensor::zeros([1, 1], (Kind::Float, images.device())),
        };
        let scale = (draw() * (2.0 * self.zoom)).exp();
        [2, 1].into_iter().fold(images.shallow_clone(), |images, axis| {
            let (side, size) = (images.size()[axis] as f64, self.size[axis - 1]);
            let from_centre = Tensor::arange(size, (Kind::Float, images.device())) - (size - 1) as f64 / 2.0;
            let places = from_centre * (side / size as f64) * &scale + draw() + (side - 1.0) / 2.0;
            interpolate(&images, axis, &places.clamp(0.0, side - 1.0))
        })
    }
}

/// Reads images along one axis at `[N or 1, size]` places, in pixels.
fn interpolate(images: &Tensor, axis: usize, places: &Tensor) -> Tensor {
    let (mut shape, mut along) = (images.size(), [-1, 1, 1, 1]);
    [shape[axis], along[axis]] = [places.size()[1]; 2];
    let places = places.view(along);
    let [below, above] = [places.floor(), places.ceil()]
        .map(|rounded| images.gather(axis as i64, &rounded.to_kind(Kind::Int64).expand(&shape, false), false));
    below.lerp_tensor(&above, &places.frac())
}
