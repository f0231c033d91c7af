//! The layers that a style steers.

use ganzoo_core::nn::{Buffer, Conv, Init, Layout, Linear, Param, Pass, to_maps};
use ganzoo_core::prelude::*;

use super::{RECTIFIED, UNIT, dense};
use crate::leaky;
use crate::low_pass::double;

/// `[N, C]` as one number for each channel of some maps.
fn by_channel(values: &Tensor) -> Tensor {
    to_maps(&values.unflatten(1, [1, 1, -1]))
}

/// A 3 × 3 layer whose inputs are scaled by the style, and whose outputs are scaled back to a spread of 1.
pub struct Modulated {
    style: Linear,
    conv: Conv,
    bias: Param,
    /// The strength of the noise, and the noise of a trained network.
    noise: Option<(Param, Buffer)>,
    size: [i64; 2],
    doubles: bool,
}

/// What the layers of a generator share.
#[derive(Clone, Copy)]
pub struct Common {
    /// The length of a style.
    pub style: i64,
    pub has_noise: bool,
}

impl Modulated {
    /// A layer that makes maps of `size`, from maps of half that if it `doubles`.
    pub fn new(
        layout: &mut Layout,
        name: &str,
        common: Common,
        channels: [i64; 2],
        size: [i64; 2],
        doubles: bool,
    ) -> Self {
        let zero = Init::Constant(0.0);
        Self {
            style: dense(layout, &format!("{name}.style"), [common.style, channels[0]], 1.0, Some(1.0)),
            conv: Conv::new(layout, name, channels, [3, 1, i64::from(!doubles)], UNIT),
            bias: layout.param(&format!("{name}.bias"), &[channels[1], 1, 1], zero),
            noise: common.has_noise.then(|| {
                let strength = layout.param(&format!("{name}.noise_strength"), &[1], zero);
                (strength, layout.buffer(&format!("{name}.noise"), &size, UNIT))
            }),
            size,
            doubles,
        }
    }

    pub fn forward(&self, pass: &Pass, maps: &Tensor, styles: &Tensor) -> Tensor {
        let scales = self.style.forward(pass, styles);
        let squares = self.conv.weight(pass).square().sum_dim_intlist([1, 2].as_slice(), false, None);
        let restoring = (scales.square().matmul(&squares.tr()) + 1e-8).rsqrt() * RECTIFIED;

        let maps = maps * by_channel(&scales);
        // Convolutions commute, so this is the paper's transposed layer followed by its blur.
        let maps = self.conv.forward(pass, &if self.doubles { double(&maps, self.size, 1) } else { maps });
        let mut maps = maps * by_channel(&restoring);
        maps += pass.cast(&(pass.param(self.bias) * RECTIFIED));
        if let Some((strength, fixed)) = self.noise {
            let noise = match pass.mode.training {
                Some(random) => random.normal(&[styles.size()[0], 1, self.size[0], self.size[1]]),
                None => pass.buffer(fixed).shallow_clone(),
            };
            maps += pass.cast(&(noise * (pass.param(strength) * RECTIFIED)));
        }
        leaky(maps)
    }
}

/// A 1 × 1 layer to the image's channels, whose inputs are scaled by the style.
pub struct ToImage {
    style: Linear,
    layer: Linear,
}

impl ToImage {
    pub fn new(layout: &mut Layout, name: &str, common: Common, channels: [i64; 2]) -> Self {
        let style = dense(layout, &format!("{name}.style"), [common.style, channels[0]], 1.0, Some(1.0));
        Self { style, layer: dense(layout, name, channels, 1.0, Some(0.0)) }
    }

    pub fn forward(&self, pass: &Pass, maps: &Tensor, styles: &Tensor) -> Tensor {
        self.layer.at_each_pixel(pass, &(maps * by_channel(&self.style.forward(pass, styles))), |it| it)
    }
}
