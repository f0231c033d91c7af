//! The critic for semi-supervised learning.

use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Conv, Init, Layout, Norm, NormKind, Pass, from_maps, to_maps};
use ganzoo_core::prelude::*;

use crate::leaky;
use crate::pyramid::Pyramid;

/// Each layer's multiple of the width, kernel, stride and padding, and whether dropout follows it.
const PLAN: [(i64, [i64; 3], bool); 9] = [
    (1, [3, 1, 1], false),
    (1, [3, 1, 1], false),
    (1, [3, 2, 1], true),
    (2, [3, 1, 1], false),
    (2, [3, 1, 1], false),
    (2, [3, 2, 1], true),
    (4, [3, 1, 0], true),
    (4, [3, 1, 0], true),
    (4, [1, 1, 0], true),
];

plugin! {
    /// Fisher GAN's critic for semi-supervised learning: nine convolutions with dropout.
    ///
    /// Three 3 × 3 layers of `width` channels and three of twice that, each group ending with a stride of 2; then two
    /// unpadded 3 × 3 layers and a 1 × 1 layer of four times the width. At 32 pixels that gives 6,144 features. A map too
    /// small for an unpadded layer is padded.
    pub struct ConvSslSpec: Critic("conv-ssl") {
        /// The channels of the first three layers.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 96,
        /// The norm after each layer but the first.
        norm: NormKind = NormKind::Layer,
        /// The dropout on the image.
        #[schemars(range(min = 0, max = 0.99))]
        input_dropout: f64 = 0.2,
        /// The dropout after each stride, and after each of the last three layers.
        #[schemars(range(min = 0, max = 0.99))]
        dropout: f64 = 0.5,
    }
}

struct ConvSsl {
    input_dropout: f64,
    /// Each with the dropout after it.
    layers: Vec<(Conv, Norm, f64)>,
    width: i64,
}

impl CriticSpec for ConvSslSpec {
    fn norm(&self) -> NormKind {
        self.norm
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let pyramid = Pyramid::of(shape)?;
        layout.interleavable = true;
        let (mut channels, mut size, mut layers) = (pyramid.channels, pyramid.sizes[0], Vec::new());
        for (index, (multiple, [kernel, stride, padding], drops)) in PLAN.into_iter().enumerate() {
            let padding = if size[0].min(size[1]) < kernel { 1 } else { padding };
            let (name, outputs) = (format!("conv{index}"), multiple * self.width);
            let conv = Conv::new(layout, &name, [channels, outputs], [kernel, stride, padding], Init::Normal(0.02));
            let norm = Norm::new(
                layout,
                &format!("{name}.norm"),
                if index == 0 { NormKind::None } else { self.norm },
                outputs,
            );
            layers.push((conv, norm, if drops { self.dropout } else { 0.0 }));
            (channels, size) = (outputs, size.map(|side| (side + 2 * padding - kernel) / stride + 1));
        }
        Ok(Box::new(ConvSsl { input_dropout: self.input_dropout, layers, width: channels * size[0] * size[1] }))
    }
}

impl Critic for ConvSsl {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let maps = self
            .layers
            .iter()
            .fold(pass.dropout(to_maps(images), self.input_dropout), |maps, (conv, norm, dropout)| {
                pass.dropout(leaky(norm.forward(pass, conv.forward(pass, &maps))), *dropout)
            });
        from_maps(&maps).flatten(1, -1)
    }

    fn width(&self) -> i64 {
        self.width
    }
}
