//! The sizes that a convolutional model passes through.

use ganzoo_core::prelude::*;

const SIDES: std::ops::RangeInclusive<i64> = 8..=1024;
const FEWEST_CHANNELS: i64 = 8;

pub struct Pyramid {
    pub channels: i64,
    /// Heights and widths, from the image's own, each half the last and rounded down, until a side is under 8.
    pub sizes: Vec<[i64; 2]>,
}

impl Pyramid {
    pub fn of(shape: Shape) -> Result<Self> {
        let Shape::Image { channels, height, width } = shape else {
            bail!("this model needs images, and the data is {shape}; use `mlp`");
        };
        ensure!(
            SIDES.contains(&height) && SIDES.contains(&width),
            "this model takes sides of 8 to 1,024 pixels, and the data is {shape}; set `data.size`"
        );
        let halve = |&[height, width]: &[i64; 2]| (height.min(width) >= 8).then_some([height / 2, width / 2]);
        Ok(Self { channels, sizes: std::iter::successors(Some([height, width]), halve).collect() })
    }

    /// How many times the image is halved.
    pub fn stages(&self) -> usize {
        self.sizes.len() - 1
    }

    /// The channels at `level`: `width` up to a shorter side of `full_width_to`, and half as many with each doubling past it.
    pub fn tapered(&self, level: usize, width: i64, full_width_to: i64) -> i64 {
        let larger = |[height, width]: &&[i64; 2]| *height.min(width) > full_width_to;
        (width >> self.sizes[level..self.stages()].iter().filter(larger).count()).max(width.min(FEWEST_CHANNELS))
    }

    pub fn smallest(&self) -> [i64; 2] {
        self.sizes[self.stages()]
    }
}
