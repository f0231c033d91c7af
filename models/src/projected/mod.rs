//! Small heads on a frozen, pretrained network.

mod backbone;
mod statistics;
mod view;

use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Conv, Init, Layout, Norm, NormKind, Pass, from_maps, to_maps};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Device;

use self::backbone::{Backbone, CHANNELS};
use self::statistics::Statistics;
use self::view::View;
use crate::pyramid::Pyramid;
use crate::{HALVING, KEEPING, leaky};

const FEWEST_LAYERS: usize = 2;

plugin! {
    /// The critic of Projected GAN (Sauer and others, 2021): small heads that judge the features of a frozen ResNet-18.
    ///
    /// Each stage of the ResNet has a head, and so do the pixels. The pixels' head has no norm, so it sees the colours that the
    /// others miss. A head's spectrally normalised layers halve its map until the shorter side is under 8, and every position that
    /// is left has a score. A loss is the mean over those patches. Gradient penalties and label heads see the mean of the patches.
    /// `mean-matching` sees the stages' own maps, averaged down to about 4 × 4 and scaled by each channel's spread over real samples.
    ///
    /// The ImageNet weights, 47 MB, are downloaded once from `timm/resnet18.a1_in1k` on Hugging Face. They are in no checkpoint,
    /// and sampling does not need them. Scores on an ImageNet classifier, such as `inception`, flatter this critic.
    ///
    /// Departures from the paper: its network is an EfficientNet at 224 pixels, whose features it first mixes at random, and
    /// it has no zoom and no head on the pixels.
    pub struct ProjectedSpec: Critic("projected") {
        /// The channels of each head.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 64,
        /// How many of the ResNet's stages are used.
        #[schemars(range(min = 1, max = 4))]
        stages: usize = 3,
        /// Images with a shorter side than this are enlarged to it for the ResNet.
        #[schemars(range(min = 8, max = 1024))]
        size: i64 = 64,
        /// While training, the ResNet sees each image at a random scale, whose logarithm is at most this, and moved by up to
        /// half a pixel. With 0 it sees the image as it is.
        #[schemars(range(min = 0, max = 1))]
        zoom: f64 = 0.15,
        /// How many times the patches of the pixels' head count. With 0 there is no such head.
        #[schemars(range(max = 16))]
        pixels: usize = 3,
        /// The norm after each layer of a stage's head. Batch norm also standardises the stage's maps.
        norm: NormKind = NormKind::Batch,
    }
    recommends "defaults.yaml"
}

struct Head {
    entry: Option<Norm>,
    layers: Vec<(Conv, Norm)>,
}

impl Head {
    /// For maps of `inputs` channels, whose shorter side is `side`.
    fn new(layout: &mut Layout, name: &str, [mut inputs, side]: [i64; 2], width: i64, norm: NormKind) -> Self {
        let halvings = (side / 4).max(1).ilog2() as usize;
        let count = halvings.max(FEWEST_LAYERS);
        let entry = (norm == NormKind::Batch).then(|| Norm::standardizing(layout, &format!("{name}.entry"), inputs));
        let layer = |index: usize| {
            // Large maps get fewer channels.
            let outputs = (width >> (count - index).saturating_sub(FEWEST_LAYERS).min(2)).max(1);
            let (name, geometry) = (format!("{name}.conv{index}"), if index < halvings { HALVING } else { KEEPING });
            let channels = [std::mem::replace(&mut inputs, outputs), outputs];
            let conv = Conv::new(layout, &name, channels, geometry, Init::Normal(0.02));
            let conv = if norm == NormKind::None { conv.with_bias(layout, &name) } else { conv };
            (conv, Norm::new(layout, &format!("{name}.norm"), norm, outputs))
        };
        Self { entry, layers: (0..count).map(layer).collect() }
    }

    /// `[N, patches, width]`.
    fn forward(&self, pass: &Pass, maps: Tensor) -> Tensor {
        let maps = self.entry.iter().fold(maps, |maps, entry| entry.forward(pass, maps));
        let maps =
            self.layers.iter().fold(maps, |maps, (conv, norm)| leaky(norm.forward(pass, conv.forward(pass, &maps))));
        from_maps(&maps).flatten(1, 2)
    }
}

struct Projected {
    /// One for each stage.
    stages: Vec<(Head, Statistics)>,
    /// With how many times it counts.
    pixels: Option<(Head, i64)>,
    view: View,
    /// The channels of one image. A pack has several.
    colours: i64,
    width: i64,
}

impl CriticSpec for ProjectedSpec {
    fn norm(&self) -> NormKind {
        self.norm
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let Pyramid { channels, sizes } = Pyramid::of(shape)?;
        let (side, colours) = (sizes[0][0].min(sizes[0][1]), if channels % 3 == 0 { 3 } else { 1 });
        let enlarged = side.max(self.size);
        let last_layer_is_spectral = std::mem::replace(&mut layout.spectral, true);
        let size = sizes[0].map(|it| it * enlarged / side);
        let stage = |stage: usize| {
            let (name, inputs) = (format!("stage{stage}"), CHANNELS[stage] * channels / colours);
            let [height, width] = size.map(|it| (it as u64).div_ceil(4 << stage) as i64);
            let head = Head::new(layout, &name, [inputs, height.min(width)], self.width, self.norm);
            (head, Statistics::new(layout, &name, [height, width], inputs))
        };
        let stages = (0..self.stages).map(stage).collect();
        let pixels = (self.pixels > 0)
            .then(|| (Head::new(layout, "pixels", [channels, side], self.width, NormKind::None), self.pixels as i64));
        layout.spectral = last_layer_is_spectral;
        Ok(Box::new(Projected { stages, pixels, view: View { size, zoom: self.zoom }, colours, width: self.width }))
    }
}

impl Projected {
    /// The frozen network's maps after each stage.
    fn taps(&self, pass: &Pass, images: &Tensor) -> Vec<Tensor> {
        let backbone = Backbone::load(self.stages.len(), images.device()).expect("it is loaded before the first pass");
        let each =
            images.split(self.colours, 3).into_iter().map(|images| backbone.taps(pass, &self.view.of(pass, &images)));
        let joined = |taps: Vec<Tensor>, more: Vec<Tensor>| {
            taps.into_iter().zip(more).map(|(tap, more)| Tensor::cat(&[tap, more], 1)).collect()
        };
        each.reduce(joined).expect("an image has a channel")
    }

    fn patches(&self, pass: &Pass, images: &Tensor, taps: Vec<Tensor>) -> Tensor {
        let stages = self.stages.iter().zip(taps).map(|((head, _), maps)| head.forward(pass, maps));
        let pixels = self.pixels.iter().map(|(head, times)| head.forward(pass, to_maps(images)).repeat([1, *times, 1]));
        Tensor::cat(&stages.chain(pixels).collect::<Vec<_>>(), 1)
    }
}

impl Critic for Projected {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        self.patches(pass, images, self.taps(pass, images))
    }

    fn with_frozen_features(&self, pass: &Pass, images: &Tensor) -> (Tensor, Option<Tensor>) {
        let taps = self.taps(pass, images);
        let frozen: Vec<_> =
            self.stages.iter().zip(&taps).map(|((_, real), maps)| real.standardize(pass, maps)).collect();
        (self.patches(pass, images, taps), Some(Tensor::cat(&frozen, 1) / (frozen.len() as f64).sqrt()))
    }

    fn width(&self) -> i64 {
        self.width
    }

    fn load(&self, device: Device) -> Result<()> {
        Backbone::load(self.stages.len(), device).map(drop)
    }
}
