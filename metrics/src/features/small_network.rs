//! Three convolutions and a hidden layer: cheap enough to apply at every evaluation.

use ganzoo_core::data::{Shape, fingerprint};
use ganzoo_core::eval::Extractor;
use ganzoo_core::eval::Provenance;
use ganzoo_core::random::stream;

use super::{shrinking, shrunk};
use crate::prelude::*;

const SIDE: i64 = 32;
/// The channels and kernel size of each convolution. Each halves the image.
const CONVOLUTIONS: [(i64, i64); 3] = [(32, 5), (64, 3), (96, 3)];
const FEATURES: i64 = 128;

pub struct SmallNetwork {
    /// A weight and a bias for each layer in turn. The last layer, which gives logits, may be absent.
    pub weights: Vec<Tensor>,
}

impl SmallNetwork {
    /// The same random weights every time, on the CPU.
    pub fn untrained(shape: Shape, classes: Option<i64>) -> Self {
        let dims = shape.dims();
        let (mut height, mut width, mut channels) = (dims[0].min(SIDE), dims[1].min(SIDE), dims[2]);
        let mut shapes = Vec::new();
        for (outputs, kernel) in CONVOLUTIONS {
            shapes.push(vec![outputs, channels, kernel, kernel]);
            (height, width, channels) = ((height + 1) / 2, (width + 1) / 2, outputs);
        }
        shapes.push(vec![FEATURES, height * width * channels]);
        shapes.extend(classes.map(|classes| vec![classes, FEATURES]));
        let random = stream(0, "classifier weights", Device::Cpu);
        // Without training, only a variance of 2 / inputs keeps the features from fading through the rectifiers.
        let gain = if classes.is_some() { 1.0 } else { 2.0 };
        let layer = |shape: &Vec<i64>| {
            let inputs: i64 = shape[1..].iter().product();
            [
                random.normal(shape) / (inputs as f64 / gain).sqrt(),
                Tensor::zeros([shape[0]], (Kind::Float, Device::Cpu)),
            ]
        };
        Self { weights: shapes.iter().flat_map(layer).collect() }
    }

    pub fn on(self, device: Device) -> Self {
        Self { weights: self.weights.iter().map(|weight| weight.to_device(device)).collect() }
    }

    fn layer(&self, index: usize) -> (&Tensor, Option<&Tensor>) {
        (&self.weights[2 * index], Some(&self.weights[2 * index + 1]))
    }
}

impl Extractor for SmallNetwork {
    fn provenance(&self) -> Provenance {
        Provenance { fingerprint: fingerprint(&self.weights), resize: shrinking(SIDE), as_in_papers: false }
    }

    /// They are taken before the rectifier, so none is dead.
    fn features(&self, images: &Tensor) -> Tensor {
        let maps = CONVOLUTIONS.iter().enumerate().fold(shrunk(images, SIDE), |maps, (index, (_, kernel))| {
            let (weight, bias) = self.layer(index);
            maps.conv2d(weight, bias, [2; 2], [kernel / 2; 2], [1; 2], 1).relu_()
        });
        let (weight, bias) = self.layer(CONVOLUTIONS.len());
        maps.permute([0, 2, 3, 1]).flatten(1, -1).linear(weight, bias)
    }

    fn logits(&self, features: &Tensor) -> Option<Tensor> {
        let last = CONVOLUTIONS.len() + 1;
        let (weight, bias) = (self.weights.len() > 2 * last).then(|| self.layer(last))?;
        Some(features.relu().linear(weight, bias))
    }
}
