//! What the frozen network is shown of an image.

use ganzoo_core::augment::resample;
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
        let (count, floats) = (images.size()[0], (Kind::Float, images.device()));
        let draw = || match random {
            Some(random) => random.uniform(&[count, 1]) - 0.5,
            None => Tensor::zeros([count, 1], floats),
        };
        let scale = (draw() * (2.0 * self.zoom)).exp();
        let [x, y] = [2, 1].map(|axis| {
            let (side, size) = (images.size()[axis] as f64, self.size[axis - 1]);
            let from_centre = Tensor::arange(size, floats) - (size - 1) as f64 / 2.0;
            (from_centre * (side / size as f64) * &scale + draw()) * (2.0 / (side - 1.0))
        });
        resample(images, &Tensor::stack(&Tensor::broadcast_tensors(&[x.unsqueeze(1), y.unsqueeze(2)]), 3))
    }
}
