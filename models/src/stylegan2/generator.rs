//! The mapping from latents to styles, and the synthesis of an image from those.

use ganzoo_core::model::{Generator, GeneratorSpec};
use ganzoo_core::nn::{Init, Layout, Linear, Param, Pass, from_maps, to_maps};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;

use super::modulated::{Common, Modulated, ToImage};
use super::{RECTIFIED, UNIT};
use crate::leaky;
use crate::low_pass::double;
use crate::pyramid::Pyramid;

/// The mapping learns this much slower than the rest.
const MAPPING_RATE: f64 = 0.01;
/// The latents that the mean style is measured on.
const TYPICAL_LATENTS: i64 = 1024;

plugin! {
    /// StyleGAN2's generator (Karras and others, 2020).
    ///
    /// A mapping network turns the latent, and any class, into a style of the same length. The style scales the inputs of
    /// every layer, starting from a learned map whose shorter side is 4 to 7. Each size has two 3 × 3 layers, and adds its part
    /// to the image. There is no tanh. `sample --truncation` draws styles towards their mean, which is the class's own in a
    /// conditional run. The paper's CIFAR-10 network has `latent: 512`, `width: 512` and `full_width_to: 32`.
    ///
    /// Departures from the paper: there is no style mixing, and a trained network's noise is the same for every image, so
    /// that a latent always gives one sample.
    pub struct Stylegan2GeneratorSpec: Generator("stylegan2") {
        /// The length of the noise vector, and of a style.
        #[schemars(range(min = 1, max = 65_536))]
        latent: i64 = 64,
        /// The channels of the smallest maps.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 64,
        /// The largest side at which maps have all those channels. Each doubling past it halves them, down to 8.
        #[schemars(range(min = 4, max = 1024))]
        full_width_to: i64 = 8,
        /// The layers of the mapping network.
        #[schemars(range(min = 1, max = 16))]
        mapping_layers: usize = 2,
        /// Whether each layer adds noise to every pixel, with a learned strength.
        noise: bool = true,
    }
    recommends "defaults.yaml"
}

struct Mapping {
    latent: i64,
    /// A class's embedding, and its part in the first layer.
    class: Option<[Linear; 2]>,
    layers: Vec<Linear>,
}

impl Mapping {
    fn new(layout: &mut Layout, latent: i64, classes: i64, count: usize) -> Self {
        let first_inputs = if classes > 0 { 2 * latent } else { latent };
        let layer = |layout: &mut Layout, name: &str, inputs: i64, bias: Option<Init>| {
            let gain = RECTIFIED * MAPPING_RATE;
            Linear::with_init(layout, name, [latent; 2], Init::Normal(1.0 / MAPPING_RATE), bias)
                .scaled(gain / (inputs as f64).sqrt(), gain)
        };
        let class = (classes > 0).then(|| {
            // It is not scaled by the number of classes, so that `init` can keep a class's meaning.
            let embedding = Linear::with_init(layout, "embedding", [classes, latent], UNIT, Some(Init::Constant(0.0)));
            [embedding, layer(layout, "class_mapping", first_inputs, None)]
        });
        let layers = (0..count).map(|index| {
            let inputs = if index == 0 { first_inputs } else { latent };
            layer(layout, &format!("mapping{index}"), inputs, Some(Init::Constant(0.0)))
        });
        Self { latent, class, layers: layers.collect() }
    }

    /// The styles of latents, which may be followed by other columns.
    fn forward(&self, pass: &Pass, input: &Tensor, classes: Option<&Tensor>) -> Tensor {
        let on_sphere = |x: Tensor| (x.square().mean_dim(1, true, None) + 1e-8).rsqrt() * x;
        let mut first = self.layers[0].forward(pass, &on_sphere(input.narrow(1, 0, self.latent)));
        if let Some(([embedding, layer], classes)) = self.class.as_ref().zip(classes) {
            first += layer.forward(pass, &on_sphere(embedding.forward(pass, classes)));
        }
        self.layers[1..].iter().fold(leaky(first), |x, layer| leaky(layer.forward(pass, &x)))
    }

    /// The mean style of all samples, or of each sample's class.
    fn mean(&self, pass: &Pass, device: Device) -> Tensor {
        let latents =
            stream(0, "typical latents", Device::Cpu).normal(&[TYPICAL_LATENTS, self.latent]).to_device(device);
        let mean = |class: Option<&Tensor>| self.forward(pass, &latents, class).mean_dim(0, true, None);
        let Some(classes) = pass.classes else { return mean(None) };
        let (distinct, which, _) = classes.unique_dim(0, true, true, false);
        let means: Vec<Tensor> = distinct.split(1, 0).iter().map(|class| mean(Some(class))).collect();
        Tensor::cat(&means, 0).index_select(0, &which)
    }
}

/// The layers at one size.
struct Stage {
    size: [i64; 2],
    layers: Vec<Modulated>,
    to_image: ToImage,
}

struct Stylegan2Generator {
    mapping: Mapping,
    start: Param,
    /// From the smallest.
    stages: Vec<Stage>,
}

impl GeneratorSpec for Stylegan2GeneratorSpec {
    fn latent(&self) -> i64 {
        self.latent
    }

    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        let (pyramid, common) = (Pyramid::of(shape)?, Common { style: self.latent, has_noise: self.noise });
        let mapping = Mapping::new(layout, self.latent, inputs - self.latent, self.mapping_layers);
        let [height, width] = pyramid.smallest();
        let start = layout.param("start", &[height, width, self.width], UNIT);
        let channels = |level| pyramid.tapered(level, self.width, self.full_width_to);
        let stages = (0..=pyramid.stages()).rev().enumerate().map(|(index, level)| {
            let (size, own, name) = (pyramid.sizes[level], channels(level), |part| format!("stage{index}.{part}"));
            let up = (index > 0)
                .then(|| Modulated::new(layout, &name("up"), common, [channels(level + 1), own], size, true));
            let layers =
                up.into_iter().chain([Modulated::new(layout, &name("conv"), common, [own; 2], size, false)]).collect();
            Stage { size, layers, to_image: ToImage::new(layout, &name("image"), common, [own, pyramid.channels]) }
        });
        Ok(Box::new(Stylegan2Generator { mapping, start, stages: stages.collect() }))
    }
}

impl Stylegan2Generator {
    fn synthesize(&self, pass: &Pass, styles: &Tensor) -> Tensor {
        let (mut maps, mut image) = (to_maps(&pass.cast(pass.param(self.start)).unsqueeze(0)), None);
        for Stage { size, layers, to_image } in &self.stages {
            maps = layers.iter().fold(maps, |maps, layer| layer.forward(pass, &maps, styles));
            let part = to_image.forward(pass, &maps, styles);
            image = Some(image.iter().fold(part, |part, smaller| part + double(smaller, *size, 0)));
        }
        from_maps(&image.expect("there is a stage"))
    }
}

impl Generator for Stylegan2Generator {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        self.synthesize(pass, &self.mapping.forward(pass, input, pass.classes))
    }

    fn truncated(&self, pass: &Pass, input: &Tensor, truncation: f64) -> Option<Tensor> {
        let styles = self.mapping.forward(pass, input, pass.classes);
        Some(self.synthesize(pass, &self.mapping.mean(pass, input.device()).lerp(&styles, truncation)))
    }
}
