//! A stage's maps, measured against those of real samples.

use ganzoo_core::nn::{Buffer, Init, Layout, Pass, from_maps};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;

/// Maps are averaged over squares, until their shorter side is about this.
const SIDE: i64 = 4;
/// Bounds the weight of a channel that real samples seldom excite.
const LEAST_VARIANCE: f64 = 1e-3;

/// Running statistics of real samples.
pub struct Statistics {
    square: i64,
    /// Of each channel at each place.
    mean: Buffer,
    /// Of each channel.
    variance: Buffer,
}

impl Statistics {
    pub fn new(layout: &mut Layout, name: &str, [height, width]: [i64; 2], channels: i64) -> Self {
        let square = (height.min(width) / SIDE).max(1);
        let shape = [height / square, width / square, channels];
        Self {
            square,
            mean: layout.buffer(&format!("{name}.real_mean"), &shape, Init::Constant(0.0)),
            variance: layout.buffer(&format!("{name}.real_variance"), &[channels], Init::Constant(1.0)),
        }
    }

    /// `[N, _]`. Over real samples their mean is 0, and their squared length is about 1.
    pub fn standardize(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let pooled = from_maps(&maps.avg_pool2d(self.square, self.square, 0, false, true, None)).to_kind(Kind::Float);
        let [mut mean, mut variance] = [self.mean, self.variance].map(|it| pass.buffer(it).shallow_clone());
        if let Some(share) = pass.mode.tracking {
            let real = pooled.detach().chunk(pass.mode.batches, 0).remove(0);
            let _ = mean.lerp_(&real.mean_dim(0, false, None), share);
            let _ = variance.lerp_(&(real - &mean).square().mean_dim([0, 1, 2].as_slice(), false, None), share);
        }
        ((pooled - &mean) * ((variance + LEAST_VARIANCE) * mean.numel() as f64).rsqrt()).flatten(1, -1)
    }
}
