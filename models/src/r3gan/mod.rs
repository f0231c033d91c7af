//! R3GAN's networks: residual blocks with grouped convolutions, and no normalisation.

mod stage;

use ganzoo_core::model::{Critic, CriticSpec, Generator, GeneratorSpec};
use ganzoo_core::nn::{Init, Layout, Linear, NormKind, Param, Pass, from_maps, to_maps};
use ganzoo_core::prelude::*;

use self::stage::{Stage, Widths, dense, normal};
use crate::low_pass::{double, halve};
use crate::pyramid::Pyramid;

/// The length of a class's embedding.
const EMBEDDING: i64 = 64;

macro_rules! network {
    ($(#[$doc:meta])* $spec:ident: $kind:ident { $($own:tt)* }) => {
        plugin! {
            $(#[$doc])*
            pub struct $spec: $kind("r3gan") {
                $($own)*
                /// The channels of the smallest maps.
                #[schemars(range(min = 1, max = 4096))]
                width: i64 = 64,
                /// The largest side at which maps have all those channels. Each doubling past it halves them, down to 8.
                #[schemars(range(min = 4, max = 1024))]
                full_width_to: i64 = 8,
                /// Residual blocks at each size.
                #[schemars(range(min = 1, max = 16))]
                blocks: usize = 1,
            }
            recommends "defaults.yaml"
        }

        impl $spec {
            fn widths(&self, shape: Shape) -> Result<Widths> {
                let Self { width, full_width_to, blocks, .. } = *self;
                Ok(Widths { pyramid: Pyramid::of(shape)?, width, full_width_to, blocks })
            }
        }
    };
}

network! {
    /// R3GAN's generator (Huang and others, 2024).
    ///
    /// A learned map whose shorter side is 4 to 7 is scaled, channel by channel, by a linear function of the latent and of
    /// any class's embedding. Each size has residual blocks, and is then doubled bilinearly. A block is a 1 × 1 layer to twice
    /// the channels, a 3 × 3 layer in groups of 16, and a 1 × 1 layer back, which starts at 0. Nothing is normalised, and there
    /// is no tanh. The paper's CIFAR-10 network has `width: 768`, `full_width_to: 32` and `blocks: 2`.
    R3ganGeneratorSpec: Generator {
        /// The length of the noise vector.
        #[schemars(range(min = 1, max = 65_536))]
        latent: i64 = 64,
    }
}

network! {
    /// R3GAN's critic (Huang and others, 2024), which mirrors its generator.
    ///
    /// A 1 × 1 layer reads the image. Each size has residual blocks, and is then halved bilinearly. The features are one
    /// learned sum of each channel of the smallest map. The paper's classes enter by `labels: {head: projection}`.
    R3ganCriticSpec: Critic {}
}

struct R3ganGenerator {
    basis: Param,
    latent: i64,
    scales: Linear,
    /// A class's embedding, and its part in the scales.
    class_scales: Option<[Linear; 2]>,
    /// From the smallest, each with the size of its maps.
    stages: Vec<([i64; 2], Stage)>,
    output: Linear,
}

impl GeneratorSpec for R3ganGeneratorSpec {
    fn latent(&self) -> i64 {
        self.latent
    }

    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        let widths = self.widths(shape)?;
        let (pyramid, classes) = (&widths.pyramid, inputs - self.latent);
        let [height, width] = pyramid.smallest();
        let init = normal(self.latent + if classes > 0 { EMBEDDING } else { 0 }, 1.0);
        let stage = |layout: &mut Layout, level: usize| {
            let before = widths.at((level + 1).min(pyramid.stages()));
            (pyramid.sizes[level], Stage::new(layout, &widths, level, before))
        };
        Ok(Box::new(R3ganGenerator {
            basis: layout.param("basis", &[height, width, self.width], Init::Normal(1.0)),
            latent: self.latent,
            scales: Linear::with_init(layout, "scales", [self.latent, self.width], init, None),
            class_scales: (classes > 0).then(|| {
                let embedding = dense(layout, "embedding", [classes, EMBEDDING]);
                [embedding, Linear::with_init(layout, "class_scales", [EMBEDDING, self.width], init, None)]
            }),
            stages: (0..=pyramid.stages()).rev().map(|level| stage(layout, level)).collect(),
            output: dense(layout, "output", [widths.at(0), pyramid.channels]),
        }))
    }
}

impl Generator for R3ganGenerator {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        let mut scales = self.scales.forward(pass, &input.narrow(1, 0, self.latent));
        if let Some(([embedding, layer], classes)) = self.class_scales.as_ref().zip(pass.classes) {
            scales += layer.forward(pass, &embedding.forward(pass, classes));
        }
        let mut maps = to_maps(&(scales.unflatten(1, [1, 1, -1]) * pass.cast(pass.param(self.basis))));
        for (index, (size, stage)) in self.stages.iter().enumerate() {
            maps = stage.enter(pass, maps);
            maps = stage.forward(pass, if index == 0 { maps } else { double(&maps, *size, 0) });
        }
        from_maps(&self.output.at_each_pixel(pass, &maps, |it| it))
    }
}

struct R3ganCritic {
    input: Linear,
    /// From the largest.
    stages: Vec<Stage>,
    basis: Param,
    width: i64,
}

impl CriticSpec for R3ganCriticSpec {
    fn norm(&self) -> NormKind {
        NormKind::None
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let widths = self.widths(shape)?;
        let (pyramid, [height, width]) = (&widths.pyramid, widths.pyramid.smallest());
        let stage = |layout: &mut Layout, level: usize| Stage::new(layout, &widths, level, widths.at(level.max(1) - 1));
        Ok(Box::new(R3ganCritic {
            input: dense(layout, "input", [pyramid.channels, widths.at(0)]),
            stages: (0..=pyramid.stages()).map(|level| stage(layout, level)).collect(),
            basis: layout.param("basis", &[height, width, self.width], normal(height * width, 1.0)),
            width: self.width,
        }))
    }
}

impl Critic for R3ganCritic {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let mut maps = self.input.at_each_pixel(pass, &to_maps(images), |it| it);
        for (index, stage) in self.stages.iter().enumerate() {
            maps = stage.forward(pass, stage.enter(pass, if index == 0 { maps } else { halve(&maps) }));
        }
        (from_maps(&maps) * pass.cast(pass.param(self.basis))).sum_dim_intlist([1, 2].as_slice(), false, None)
    }

    fn width(&self) -> i64 {
        self.width
    }

    fn last_layer_init(&self) -> Option<Init> {
        Some(normal(self.width, 1.0))
    }
}
