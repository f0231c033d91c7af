//! DCGAN, for any image size.

use ganzoo_core::model::{Critic, CriticSpec, Generator, GeneratorSpec};
use ganzoo_core::nn::{Conv, Init, Layout, Linear, Norm, NormKind, Pass, from_maps, relu, to_maps};
use ganzoo_core::prelude::*;

use crate::{HALVING, KEEPING, leaky};
use crate::pyramid::Pyramid;

const INIT: Init = Init::Normal(0.02);

plugin! {
    /// DCGAN's generator (Radford, Metz and Chintala, 2016), as Fisher GAN uses it.
    ///
    /// A linear layer makes a map whose shorter side is 4 to 7. Transposed 4 × 4 convolutions double it up to the image,
    /// halving the channels, with the norm and a rectifier between them and tanh at the end. There are no biases, and
    /// weights start from N(0, 0.02²).
    pub struct DcganGeneratorSpec: Generator("dcgan") {
        /// The length of the noise vector.
        #[schemars(range(min = 1, max = 65_536))]
        latent: i64 = 100,
        /// The channels at half the image's size. Each smaller map has twice as many, up to 8 times this.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 32,
        /// 3 × 3 layers at half the image's size.
        #[schemars(range(max = 100))]
        extra_layers: usize = 0,
        /// The norm after each layer but the last.
        norm: NormKind = NormKind::Batch,
    }
}

plugin! {
    /// DCGAN's critic (Radford, Metz and Chintala, 2016), as Fisher GAN uses it.
    ///
    /// 4 × 4 convolutions of stride 2 halve the image until its shorter side is 4 to 7, doubling the channels, each with a
    /// leaky rectifier of slope 0.2. They have no biases, and start from N(0, 0.02²).
    pub struct DcganCriticSpec: Critic("dcgan") {
        /// The channels at half the image's size. Each smaller map has twice as many, up to 8 times this.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 32,
        /// 3 × 3 layers at half the image's size.
        #[schemars(range(max = 100))]
        extra_layers: usize = 0,
        /// The norm after each layer but the first.
        norm: NormKind = NormKind::Batch,
    }
}

/// The channels after `level` halvings.
fn channels(pyramid: &Pyramid, width: i64, level: usize) -> i64 {
    if level == 0 { pyramid.channels } else { width << (level - 1).min(3) }
}

struct Layer {
    conv: Conv,
    norm: Norm,
    /// The size that a transposed layer makes.
    grows_to: Option<[i64; 2]>,
}

impl Layer {
    fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let maps = match self.grows_to {
            Some(size) => self.conv.transposed(pass, maps, size),
            None => self.conv.forward(pass, maps),
        };
        self.norm.forward(pass, maps)
    }
}

fn extra_layers(layout: &mut Layout, count: usize, width: i64, norm: NormKind) -> Vec<Layer> {
    let layer = |index| Layer {
        conv: Conv::new(layout, &format!("extra{index}"), [width, width], KEEPING, INIT),
        norm: Norm::new(layout, &format!("extra{index}.norm"), norm, width),
        grows_to: None,
    };
    (0..count).map(layer).collect()
}

struct DcganGenerator {
    project: Linear,
    /// The first map's height, width and channels.
    start: [i64; 3],
    norm: Norm,
    layers: Vec<Layer>,
}

impl GeneratorSpec for DcganGeneratorSpec {
    fn latent(&self) -> i64 {
        self.latent
    }

    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        let pyramid = Pyramid::of(shape)?;
        layout.interleavable = true;
        let channels = |level| channels(&pyramid, self.width, level);
        layout.spectral = self.norm == NormKind::Spectral;
        let [height, width] = pyramid.smallest();
        let start = [height, width, channels(pyramid.stages())];
        let project = Linear::with_init(layout, "project", [inputs, start.iter().product()], INIT, None);
        let norm = Norm::new(layout, "project.norm", self.norm, start[2]);
        let mut layers = Vec::new();
        for level in (0..pyramid.stages()).rev() {
            if level == 0 {
                layers.extend(extra_layers(layout, self.extra_layers, self.width, self.norm));
            }
            let norm = if level == 0 { NormKind::None } else { self.norm };
            layers.push(Layer {
                conv: Conv::new(layout, &format!("up{level}"), [channels(level), channels(level + 1)], HALVING, INIT),
                norm: Norm::new(layout, &format!("up{level}.norm"), norm, channels(level)),
                grows_to: Some(pyramid.sizes[level]),
            });
        }
        Ok(Box::new(DcganGenerator { project, start, norm, layers }))
    }
}

impl Generator for DcganGenerator {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        let maps = self.norm.forward(pass, to_maps(&self.project.forward(pass, input).unflatten(1, self.start)));
        from_maps(&self.layers.iter().fold(maps, |maps, layer| layer.forward(pass, &relu(maps)))).tanh()
    }
}

struct DcganCritic {
    layers: Vec<Layer>,
    width: i64,
}

impl CriticSpec for DcganCriticSpec {
    fn norm(&self) -> NormKind {
        self.norm
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let pyramid = Pyramid::of(shape)?;
        layout.interleavable = true;
        let channels = |level| channels(&pyramid, self.width, level);
        let mut layers = Vec::new();
        for level in 0..pyramid.stages() {
            let norm = if level == 0 { NormKind::None } else { self.norm };
            layers.push(Layer {
                conv: Conv::new(layout, &format!("down{level}"), [channels(level), channels(level + 1)], HALVING, INIT),
                norm: Norm::new(layout, &format!("down{level}.norm"), norm, channels(level + 1)),
                grows_to: None,
            });
            if level == 0 {
                layers.extend(extra_layers(layout, self.extra_layers, self.width, self.norm));
            }
        }
        let [height, width] = pyramid.smallest();
        Ok(Box::new(DcganCritic { layers, width: height * width * channels(pyramid.stages()) }))
    }
}

impl Critic for DcganCritic {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let maps = self.layers.iter().fold(to_maps(images), |maps, layer| leaky(layer.forward(pass, &maps)));
        from_maps(&maps).flatten(1, -1)
    }

    fn width(&self) -> i64 {
        self.width
    }
}
