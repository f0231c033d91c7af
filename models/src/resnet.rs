//! Residual networks.

use ganzoo_core::model::{Critic, CriticSpec, Generator, GeneratorSpec};
use ganzoo_core::nn::{Conv, Layout, Linear, Norm, NormKind, Pass, from_maps, relu, to_maps};
use ganzoo_core::prelude::*;

use crate::pyramid::Pyramid;

/// Kernel, stride and padding.
const SQUARE: [i64; 3] = [3, 1, 1];
const POINT: [i64; 3] = [1, 1, 0];

plugin! {
    /// The residual generator of WGAN-GP (Gulrajani and others, 2017).
    ///
    /// A linear layer makes a map whose shorter side is 4 to 7. Pre-activation blocks of two 3 × 3 layers each double it,
    /// and a last 3 × 3 layer and tanh make the image. At 32 pixels there are three blocks.
    pub struct ResnetGeneratorSpec: Generator("resnet") {
        /// The length of the noise vector.
        #[schemars(range(min = 1, max = 65_536))]
        latent: i64 = 128,
        /// The channels throughout.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 128,
        /// The norm before each rectifier.
        norm: NormKind = NormKind::Batch,
    }
}

plugin! {
    /// The residual critic of WGAN-GP (Gulrajani and others, 2017).
    ///
    /// Pre-activation blocks of two 3 × 3 layers halve the image until its shorter side is under 16. Two more keep its size,
    /// and the features are the mean over positions. At 32 pixels there are four blocks.
    pub struct ResnetCriticSpec: Critic("resnet") {
        /// The channels throughout.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 128,
        /// The norm before each rectifier.
        norm: NormKind = NormKind::Layer,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Resize {
    Up([i64; 2]),
    Down,
    Keep,
}

struct Block {
    /// The block that reads the image has no norm or rectifier before its first layer.
    entry: Option<Norm>,
    first: Conv,
    norm: Norm,
    second: Conv,
    shortcut: Option<Conv>,
    resize: Resize,
}

impl Block {
    fn new(layout: &mut Layout, index: usize, image: Option<i64>, width: i64, norm: NormKind, resize: Resize) -> Self {
        let (name, inputs) = (|part: &str| format!("block{index}.{part}"), image.unwrap_or(width));
        Self {
            entry: image.is_none().then(|| Norm::new(layout, &name("entry"), norm, width)),
            first: Conv::biased(layout, &name("first"), [inputs, width], SQUARE),
            norm: Norm::new(layout, &name("norm"), norm, width),
            second: Conv::biased(layout, &name("second"), [width, width], SQUARE),
            shortcut: (resize != Resize::Keep).then(|| Conv::biased(layout, &name("shortcut"), [inputs, width], POINT)),
            resize,
        }
    }

    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        let grow = |maps: Tensor| match self.resize {
            Resize::Up(size) => maps.upsample_nearest2d(size, None, None),
            _ => maps,
        };
        let shrink = |maps: Tensor| match self.resize {
            Resize::Down => maps.avg_pool2d([2, 2], [2, 2], [0, 0], false, true, None),
            _ => maps,
        };
        let entered = self.entry.as_ref().map_or_else(|| input.shallow_clone(), |norm| activate(norm, pass, input));
        let inner = relu(self.norm.forward(pass, self.first.forward(pass, &grow(entered))));
        // A 1 × 1 layer commutes with resizing, so it runs on the smaller map.
        let shortcut = self.shortcut.as_ref().map(|conv| grow(conv.forward(pass, &shrink(input.shallow_clone()))));
        shrink(self.second.forward(pass, &inner)) + shortcut.as_ref().unwrap_or(input)
    }
}

/// The norm and the rectifier, leaving `maps` as it is for the shortcut.
fn activate(norm: &Norm, pass: &Pass, maps: &Tensor) -> Tensor {
    relu(norm.forward(pass, maps.shallow_clone()))
}

struct ResnetGenerator {
    project: Linear,
    /// The first map's height, width and channels.
    start: [i64; 3],
    blocks: Vec<Block>,
    norm: Norm,
    output: Conv,
}

impl GeneratorSpec for ResnetGeneratorSpec {
    fn latent(&self) -> i64 {
        self.latent
    }

    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        let pyramid = Pyramid::of(shape)?;
        layout.interleavable = true;
        layout.spectral = self.norm == NormKind::Spectral;
        let [height, width] = pyramid.smallest();
        let sizes = pyramid.sizes.iter().rev().skip(1).enumerate();
        Ok(Box::new(ResnetGenerator {
            project: Linear::new(layout, "project", inputs, height * width * self.width),
            start: [height, width, self.width],
            blocks: sizes
                .map(|(index, &size)| Block::new(layout, index, None, self.width, self.norm, Resize::Up(size)))
                .collect(),
            norm: Norm::new(layout, "output.norm", self.norm, self.width),
            output: Conv::biased(layout, "output", [self.width, pyramid.channels], SQUARE),
        }))
    }
}

impl Generator for ResnetGenerator {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        let maps = to_maps(&self.project.forward(pass, input).unflatten(1, self.start));
        let maps = self.blocks.iter().fold(maps, |maps, block| block.forward(pass, &maps));
        from_maps(&self.output.forward(pass, &relu(self.norm.forward(pass, maps)))).tanh()
    }
}

struct ResnetCritic {
    blocks: Vec<Block>,
    width: i64,
}

impl CriticSpec for ResnetCriticSpec {
    fn norm(&self) -> NormKind {
        self.norm
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let pyramid = Pyramid::of(shape)?;
        layout.interleavable = true;
        let resizes = std::iter::repeat_n(Resize::Down, (pyramid.stages() - 1).max(1)).chain([Resize::Keep; 2]);
        let block = |(index, resize)| {
            Block::new(layout, index, (index == 0).then_some(pyramid.channels), self.width, self.norm, resize)
        };
        Ok(Box::new(ResnetCritic { blocks: resizes.enumerate().map(block).collect(), width: self.width }))
    }
}

impl Critic for ResnetCritic {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let maps = self.blocks.iter().fold(to_maps(images), |maps, block| block.forward(pass, &maps));
        from_maps(&relu(maps)).mean_dim([1, 2].as_slice(), false, None)
    }

    fn width(&self) -> i64 {
        self.width
    }
}
