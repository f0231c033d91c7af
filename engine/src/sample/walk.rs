//! A smooth, closed path through latent space, as an animated GIF.

use std::f64::consts::TAU;
use std::path::Path;

use anyhow::{Result, ensure};
use ganzoo_core::files;
use ganzoo_core::notes::Progress;
use image::buffer::ConvertBuffer;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbImage};
use tch::Tensor;

use super::Order;
use crate::run::pictures;
use crate::train::{Ensemble, Gan};

/// A path is the sum of this many circles, each with one more turn than the last.
const CIRCLES: i64 = 2;
const FRAME_MILLISECONDS: u32 = 50;
/// From 1 to 30. The encoder's own default takes many times as long to choose a frame's colours.
const PALETTE_SPEED: i32 = 10;
const LONGEST_SIDE: i64 = 8192;

/// A grid of images, each on its own path. One generator and one class make all the frames of an image.
pub struct Walk {
    ensemble: Ensemble,
    /// Two latents span each circle: `[circles, 2, N, latent]`.
    circles: Tensor,
    classes: Option<Tensor>,
    columns: i64,
}

impl Walk {
    /// The paths of the samples of `order`.
    pub fn new(gan: &Gan, order: &Order) -> Result<Self> {
        let (shape, columns) = (gan.data.shape, (order.count as f64).sqrt().ceil() as i64);
        ensure!(shape.is_image(), "--walk needs images, and this run makes {shape}");
        let side = columns * shape.dims()[0].max(shape.dims()[1]);
        ensure!(
            side <= LONGEST_SIDE,
            "a frame would be {side} pixels a side, and the limit is {LONGEST_SIDE}; lower -n"
        );
        let ensemble = order.generators(gan)?;
        let circles = ensemble.latents(2 * CIRCLES * order.count, order.seed).unflatten(0, [CIRCLES, 2, -1]);
        Ok(Self { classes: order.classes(gan, &ensemble, order.count)?, ensemble, circles, columns })
    }

    /// The latents at this share of the way round. They are unit Gaussians throughout, as those in training were.
    pub fn latents(&self, progress: f64) -> Tensor {
        let on_circle = |(turns, ends): (i32, Tensor)| {
            let (sine, cosine) = (TAU * progress * f64::from(turns)).sin_cos();
            ends.get(0) * cosine + ends.get(1) * sine
        };
        (1..).zip(self.circles.unbind(0)).map(on_circle).sum::<Tensor>() / (CIRCLES as f64).sqrt()
    }

    /// Writes one round in so many frames, which repeats.
    pub fn write(&self, path: &Path, frames: u64) -> Result<()> {
        let (owners, progress) = (self.ensemble.member_of(&self.latents(0.0)), Progress::of_part("frames", frames));
        let mut gif = Vec::new();
        let mut encoder = GifEncoder::new_with_speed(&mut gif, PALETTE_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        for frame in 0..frames {
            let latents = self.latents(frame as f64 / frames as f64);
            let images = self.ensemble.generate_by(&owners, &latents, self.classes.as_ref()).samples;
            let grid = pictures::grid(&images.expand([-1, -1, -1, 3], false), self.columns)?;
            let [width, height] = grid.size.map(|side| side as u32);
            let grid = RgbImage::from_raw(width, height, grid.pixels).expect("a grid fills its size").convert();
            encoder.encode_frame(Frame::from_parts(grid, 0, 0, Delay::from_numer_denom_ms(FRAME_MILLISECONDS, 1)))?;
            progress.reach(frame + 1);
        }
        // The encoder writes its last bytes when it is dropped, where a full disk would go unseen.
        drop(encoder);
        files::save(path, gif)
    }
}
