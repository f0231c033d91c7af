//! The residual critic, with its look at the spread of a batch.

use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Buffer, Conv, Init, Layout, Linear, NormKind, Pass, from_maps, to_maps};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::{self, Kind};

use super::{RECTIFIED, UNIT, dense};
use crate::leaky;
use crate::low_pass::{blur, halve};
use crate::pyramid::Pyramid;

plugin! {
    /// StyleGAN2's critic (Karras and others, 2020).
    ///
    /// A 1 × 1 layer reads the image. Blocks of two 3 × 3 layers halve it, through a blur, until its shorter side is 4 to 7.
    /// There the spread of a few samples joins as one more channel, before a 3 × 3 layer and a linear one. The paper's
    /// CIFAR-10 network has `width: 512`, `full_width_to: 32`, `residual: false` and `group: 32`.
    ///
    /// Departures from the paper: classes enter by `labels: {head: projection}`, with no mapping network. A trained network
    /// takes the running mean of the spread, so that a prediction does not depend on its batch.
    pub struct Stylegan2CriticSpec: Critic("stylegan2") {
        /// The channels of the smallest maps.
        #[schemars(range(min = 1, max = 4096))]
        width: i64 = 64,
        /// The largest side at which maps have all those channels. Each doubling past it halves them, down to 8.
        #[schemars(range(min = 4, max = 1024))]
        full_width_to: i64 = 8,
        /// Whether each block has a shortcut.
        residual: bool = true,
        /// The most samples whose spread is taken together. With 1 there is no such channel.
        #[schemars(range(min = 1))]
        group: i64 = 4,
    }
    recommends "defaults.yaml"
}

/// A 3 × 3 layer with a bias, whose output is multiplied by `gain`.
fn conv(layout: &mut Layout, name: &str, channels: [i64; 2], [stride, padding]: [i64; 2], gain: f64) -> Conv {
    let layer = Conv::new(layout, name, channels, [3, stride, padding], UNIT).with_bias(layout, name);
    layer.scaled(gain / (9.0 * channels[0] as f64).sqrt(), gain)
}

struct Block {
    first: Conv,
    down: Conv,
    shortcut: Option<Linear>,
}

impl Block {
    fn new(layout: &mut Layout, name: &str, channels: [i64; 2], residual: bool) -> Self {
        // The sum of two paths keeps the spread of one.
        let share = if residual { 0.5_f64.sqrt() } else { 1.0 };
        Self {
            first: conv(layout, &format!("{name}.first"), [channels[0]; 2], [1, 1], RECTIFIED),
            down: conv(layout, &format!("{name}.down"), channels, [2, 0], RECTIFIED * share),
            shortcut: residual.then(|| dense(layout, &format!("{name}.shortcut"), channels, share, None)),
        }
    }

    fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let inner = leaky(self.down.forward(pass, &blur(&leaky(self.first.forward(pass, maps)))));
        self.shortcut.iter().fold(inner, |inner, shortcut| inner + shortcut.at_each_pixel(pass, &halve(maps), |it| it))
    }
}

/// The minibatch standard deviation.
struct Spread {
    group: i64,
    running: Buffer,
}

impl Spread {
    /// The maps, with one more channel.
    fn append(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let (pixels, count) = (from_maps(maps), maps.size()[0]);
        let mut spreads = pass.buffer(self.running).shallow_clone();
        if pass.mode.training.is_some() {
            let group = (1..=self.group.min(count)).rfind(|size| count % size == 0).unwrap_or(1);
            let groups = pixels.to_kind(Kind::Float).reshape([count / group, group, -1]);
            let variances = (&groups - groups.mean_dim(1, true, None)).square().mean_dim(1, false, None);
            let own = (variances + 1e-8).sqrt().mean_dim(1, true, None);
            if let Some(rate) = pass.mode.tracking {
                let _ = tch::no_grad(|| spreads.lerp_(&own.mean(None), rate));
            }
            spreads = own.expand([-1, group], false);
        }
        let channel = pass.cast(&spreads).reshape([-1, 1, 1, 1]).expand_as(&pixels.narrow(3, 0, 1));
        to_maps(&Tensor::cat(&[pixels, channel], 3))
    }
}

struct Stylegan2Critic {
    input: Linear,
    blocks: Vec<Block>,
    spread: Option<Spread>,
    conv: Conv,
    hidden: Linear,
    width: i64,
}

impl CriticSpec for Stylegan2CriticSpec {
    fn norm(&self) -> NormKind {
        NormKind::None
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let (pyramid, width) = (Pyramid::of(shape)?, self.width);
        layout.couples_batch = self.group > 1;
        let channels = |level| pyramid.tapered(level, width, self.full_width_to);
        let input = dense(layout, "input", [pyramid.channels, channels(0)], RECTIFIED, Some(0.0));
        let block = |level| {
            let name = format!("stage{}", pyramid.stages() - level);
            Block::new(layout, &name, [channels(level), channels(level + 1)], self.residual)
        };
        let blocks = (0..pyramid.stages()).map(block).collect();
        let spread = (self.group > 1)
            .then(|| Spread { group: self.group, running: layout.buffer("spread", &[1], Init::Constant(0.0)) });
        let conv = conv(layout, "conv", [width + i64::from(spread.is_some()), width], [1, 1], RECTIFIED);
        // This also equalises the rate of the engine's last layer.
        let gain = RECTIFIED / (width as f64).sqrt();
        let hidden =
            dense(layout, "hidden", [pyramid.smallest().iter().product::<i64>() * width, width], gain, Some(0.0));
        Ok(Box::new(Stylegan2Critic { input, blocks, spread, conv, hidden, width }))
    }
}

impl Critic for Stylegan2Critic {
    fn features(&self, pass: &Pass, images: &Tensor) -> Tensor {
        let maps = self.input.at_each_pixel(pass, &to_maps(images), leaky);
        let maps = self.blocks.iter().fold(maps, |maps, block| block.forward(pass, &maps));
        let maps = self.spread.iter().fold(maps, |maps, spread| spread.append(pass, &maps));
        leaky(self.hidden.forward(pass, &from_maps(&leaky(self.conv.forward(pass, &maps))).flatten(1, -1)))
    }

    fn width(&self) -> i64 {
        self.width
    }

    fn last_layer_init(&self) -> Option<Init> {
        Some(UNIT)
    }
}
