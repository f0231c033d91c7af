//! Small heads on a frozen, pretrained network.

mod backbone;

use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Conv, Init, Layout, Norm, NormKind, Pass, from_maps, to_maps};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Device;

use self::backbone::{Backbone, CHANNELS};
use crate::{HALVING, KEEPING, leaky};
use crate::pyramid::Pyramid;

const FEWEST_LAYERS: usize = 2;

plugin! {
    /// The critic of Projected GAN (Sauer and others, 2021): small heads that judge the features of a frozen ResNet-18.
    ///
    /// Each stage of the ResNet has a head, and so do the pixels. A head's spectrally normalised layers halve its map until
    /// the shorter side is under 8, and every position that is left has a score. A loss is the mean over those patches.
    /// Gradient penalties and label heads see the mean of the patches.
    ///
    /// The ImageNet weights, 47 MB, are downloaded once from `timm/resnet18.a1_in1k` on Hugging Face. They are in no checkpoint,
    /// and sampling does not need them. Scores on an ImageNet classifier, such as `inception`, flatter this critic.
    ///
    /// Departures from the paper: its network is an EfficientNet at 224 pixels, whose features it first mixes at random, and
    /// it has no head on the pixels.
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
        /// Whether the pixels have a head.
        pixels: bool = true,
        /// The norm after each of a head's layers.
        norm: NormKind = NormKind::Batch,
    }
    recommends "defaults.yaml"
}

struct Head(Vec<(Conv, Norm)>);

impl Head {
    fn new(layout: &mut Layout, name: &str, spec: &ProjectedSpec, mut inputs: i64, side: i64) -> Self {
        let halvings = (side / 4).max(1).ilog2() as usize;
        let (count, reads_pixels) = (halvings.max(FEWEST_LAYERS), inputs < CHANNELS[0]);
        let layer = |index: usize| {
            // Large maps get fewer channels, and pixels keep their mean and spread, which are the colours.
            let outputs = (spec.width >> (count - index).saturating_sub(FEWEST_LAYERS).min(2)).max(1);
            let norm = if reads_pixels && index == 0 { NormKind::None } else { spec.norm };
            let (name, geometry) = (format!("{name}.conv{index}"), if index < halvings { HALVING } else { KEEPING });
            let conv = Conv::new(
                layout,
                &name,
                [std::mem::replace(&mut inputs, outputs), outputs],
                geometry,
                Init::Normal(0.02),
            );
            (conv, Norm::new(layout, &format!("{name}.norm"), norm, outputs))
        };
        Self((0..count).map(layer).collect())
    }

    /// `[N, patches, width]`.
    fn forward(&self, pass: &Pass, maps: Tensor) -> Tensor {
        let maps = self.0.iter().fold(maps, |maps, (conv, norm)| leaky(norm.forward(pass, conv.forward(pass, &maps))));
        from_maps(&maps).flatten(1, 2)
    }
}

struct Projected {
    /// One for each stage.
    heads: Vec<Head>,
    pixels: Option<Head>,
    /// What the ResNet is given.
    size: [i64; 2],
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
        let head = |stage: usize| {
            let side = (enlarged as u64).div_ceil(4 << stage) as i64;
            Head::new(layout, &format!("stage{stage}"), self, CHANNELS[stage] * channels / colours, side)
        };
        let heads = (0..self.stages).map(head).collect();
        let pixels = self.pixels.then(|| Head::new(layout, "pixels", self, channels, side));
        layout.spectral = last_layer_is_spectral;
        Ok(Box::new(Projected {
            heads,
            pixels,
            size: sizes[0].map(|it| it * enlarged / side),
            colours,
            width: self.width,
        }))
    }
}

impl Critic for Projected {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let backbone = Backbone::load(self.heads.len(), images.device()).expect("it is loaded before the first pass");
        let each = images.split(self.colours, 3).into_iter().map(|images| backbone.taps(pass, &images, self.size));
        let joined = |taps: Vec<Tensor>, more: Vec<Tensor>| {
            taps.into_iter().zip(more).map(|(tap, more)| Tensor::cat(&[tap, more], 1)).collect()
        };
        let taps = each.reduce(joined).expect("an image has a channel").into_iter().chain([to_maps(images)]);
        let heads = self.heads.iter().chain(&self.pixels);
        Tensor::cat(&heads.zip(taps).map(|(head, maps)| head.forward(pass, maps)).collect::<Vec<_>>(), 1)
    }

    fn width(&self) -> i64 {
        self.width
    }

    fn load(&self, device: Device) -> Result<()> {
        Backbone::load(self.heads.len(), device).map(drop)
    }
}
