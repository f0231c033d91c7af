//! The layers that R3GAN's networks have at one size.

use ganzoo_core::nn::{Conv, Init, Layout, Linear, Pass};
use ganzoo_core::prelude::*;

use crate::pyramid::Pyramid;
use crate::{LEAK, leaky};

/// The channels in a group of the 3 × 3 layer.
const GROUP: i64 = 16;

/// The sizes and channels of a network.
pub struct Widths {
    pub pyramid: Pyramid,
    pub width: i64,
    pub full_width_to: i64,
    pub blocks: usize,
}

impl Widths {
    /// The channels after `level` halvings of the image.
    pub fn at(&self, level: usize) -> i64 {
        self.pyramid.tapered(level, self.width, self.full_width_to)
    }
}

/// Weights that multiply the spread of so many `inputs` by `gain`.
pub fn normal(inputs: i64, gain: f64) -> Init {
    Init::Normal(gain / (inputs as f64).sqrt())
}

/// A layer with no bias, which keeps the spread.
pub fn dense(layout: &mut Layout, name: &str, shape: [i64; 2]) -> Linear {
    Linear::with_init(layout, name, shape, normal(shape[0], 1.0), None)
}

pub struct Stage {
    /// From the last stage's channels, if those are not its own.
    entry: Option<Linear>,
    blocks: Vec<Block>,
}

impl Stage {
    /// Stages are numbered from the smallest, so that a network for larger images can start from this one.
    pub fn new(layout: &mut Layout, widths: &Widths, level: usize, inputs: i64) -> Self {
        let (name, width) = (format!("stage{}", widths.pyramid.stages() - level), widths.at(level));
        // Fixup: the more blocks there are, the less each may change.
        let all_blocks = (widths.blocks * widths.pyramid.sizes.len()) as f64;
        let gain = (2.0 / (1.0 + LEAK * LEAK)).sqrt() * all_blocks.powf(-0.25);
        let entry = (inputs != width).then(|| dense(layout, &format!("{name}.entry"), [inputs, width]));
        let block = |index| Block::new(layout, &format!("{name}.block{index}"), width, gain);
        Self { entry, blocks: (0..widths.blocks).map(block).collect() }
    }

    /// Gives the maps its channels. That commutes with resampling, so it is done at the smaller size.
    pub fn enter(&self, pass: &Pass, maps: Tensor) -> Tensor {
        self.entry.iter().fold(maps, |maps, entry| entry.at_each_pixel(pass, &maps, |it| it))
    }

    pub fn forward(&self, pass: &Pass, maps: Tensor) -> Tensor {
        self.blocks.iter().fold(maps, |maps, block| block.forward(pass, &maps))
    }
}

struct Block {
    widen: Linear,
    grouped: Conv,
    narrow: Linear,
}

impl Block {
    fn new(layout: &mut Layout, name: &str, width: i64, gain: f64) -> Self {
        let (wide, zero) = (2 * width, Init::Constant(0.0));
        let group = (1..=GROUP).rfind(|size| wide % size == 0).unwrap_or(1);
        let [widen, grouped, narrow] = ["widen", "grouped", "narrow"].map(|part| format!("{name}.{part}"));
        Self {
            widen: Linear::with_init(layout, &widen, [width, wide], normal(width, gain), Some(zero)),
            grouped: Conv::new(layout, &grouped, [group, wide], [3, 1, 1], normal(9 * group, gain))
                .with_bias(layout, &grouped)
                .grouped(wide / group),
            narrow: Linear::with_init(layout, &narrow, [wide, width], zero, None),
        }
    }

    fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let inner = leaky(self.grouped.forward(pass, &self.widen.at_each_pixel(pass, maps, leaky)));
        self.narrow.at_each_pixel(pass, &inner, |it| it) + maps
    }
}
