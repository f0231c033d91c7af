//! DCGAN, for any image size.

use ganzoo_core::model::{Critic, CriticSpec, Generator, GeneratorSpec};
use ganzoo_core::nn::{Conv, Init, Layout, Linear, Norm, NormKind, Pass, from_maps, relu, to_maps};
use ganzoo_core::prelude::*;

use crate::pyramid::Pyramid;
use crate::{HALVING, KEEPING, leaky};

const DEVIATION: f64 = 0.02;
const INIT: Init = Init::Normal(DEVIATION);
/// Slows the layer that makes the image. No norm follows it, so a full step would drive the tanh to its ends.
const OUTPUT_GAIN: f64 = 0.3;

choices! {
    /// How a generator doubles its maps.
    pub enum Upsampling {
        /// By a transposed 4 × 4 convolution, as in the paper.
        Transposed,
        /// By repeating each pixel before a 3 × 3 convolution (Odena and others, 2016), which leaves no checkerboard.
        /// The last doubling gives half of `width` channels, and one more 3 × 3 layer, with a bias, makes the image.
        Nearest,
    }
}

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
        /// How maps are doubled.
        upsampling: Upsampling = Upsampling::Transposed,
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
    /// How a layer doubles its maps, and to what size.
    grows_to: Option<(Upsampling, [i64; 2])>,
}

impl Layer {
    fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let maps = match self.grows_to {
            Some((Upsampling::Transposed, size)) => self.conv.transposed(pass, maps, size),
            Some((Upsampling::Nearest, size)) => self.conv.transposed_after_repeating(pass, maps, size),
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
        let is_nearest = self.upsampling == Upsampling::Nearest;
        let channels = |level| match level {
            0 if is_nearest => (self.width / 2).max(1),
            _ => channels(&pyramid, self.width, level),
        };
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
            let norm = if level == 0 && !is_nearest { NormKind::None } else { self.norm };
            let geometry = if is_nearest { [3, 2, 1] } else { HALVING };
            layers.push(Layer {
                conv: Conv::new(layout, &format!("up{level}"), [channels(level), channels(level + 1)], geometry, INIT),
                norm: Norm::new(layout, &format!("up{level}.norm"), norm, channels(level)),
                grows_to: Some((self.upsampling, pyramid.sizes[level])),
            });
        }
        if is_nearest {
            let gain = if layout.spectral { 1.0 } else { OUTPUT_GAIN };
            let conv =
                Conv::new(layout, "output", [channels(0), pyramid.channels], KEEPING, Init::Normal(DEVIATION / gain));
            layers.push(Layer {
                conv: conv.with_bias(layout, "output").scaled(gain, gain),
                norm: Norm::new(layout, "output.norm", NormKind::None, pyramid.channels),
                grows_to: None,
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
