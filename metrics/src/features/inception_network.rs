//! Inception-v3 (Szegedy and others, 2016), for inference. Layers have the names that PyTorch's ports give them.

use std::collections::BTreeMap;

use ganzoo_core::data::fingerprint;
use ganzoo_core::eval::Extractor;
use ganzoo_core::eval::Provenance;

use super::planes;
use crate::prelude::*;

const SIDE: i64 = 299;
const FEATURES: i64 = 2048;
const NORM_EPSILON: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    Torchvision,
    /// It differs in its resizing, its pooling and its 1,008 classes.
    Of2015,
}

/// How a layer treats the size of its maps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Same,
    Unpadded,
    Halved,
}

pub struct Inception {
    edition: Edition,
    /// Each convolution's filter and bias, with its batch norm folded in.
    layers: BTreeMap<String, [Tensor; 2]>,
    classifier: Tensor,
    bias: Option<Tensor>,
    fingerprint: String,
}

impl Inception {
    pub fn new(stored: &BTreeMap<String, Tensor>, edition: Edition, device: Device) -> Result<Self> {
        let get = |name: &str| stored.get(name).with_context(|| format!("it has no f32 tensor `{name}`"));
        let classes = if edition == Edition::Of2015 { 1008 } else { 1000 };
        let found = get("fc.weight")?.size();
        ensure!(found == [classes, FEATURES], "its `fc.weight` has shape {found:?}, not [{classes}, {FEATURES}]");

        let mut layers = BTreeMap::new();
        for name in stored.keys().filter_map(|name| name.strip_suffix(".conv.weight")) {
            let part = |part: &str| get(&format!("{name}.{part}"));
            let scale = part("bn.weight")?.f_div(&(part("bn.running_var")? + NORM_EPSILON).sqrt())?;
            let bias = part("bn.bias")?.f_sub(&part("bn.running_mean")?.f_mul(&scale)?)?;
            let filter = part("conv.weight")?.f_mul(&scale.f_view([-1, 1, 1, 1])?)?;
            let channels_last = filter.f_permute([0, 2, 3, 1])?.contiguous().permute([0, 3, 1, 2]);
            layers.insert(name.to_owned(), [channels_last.to_device(device), bias.to_device(device)]);
        }
        let network = Self {
            edition,
            layers,
            classifier: get("fc.weight")?.to_device(device),
            bias: (edition == Edition::Torchvision).then_some(get("fc.bias")?.to_device(device)),
            fingerprint: fingerprint(stored.values()),
        };
        // A pass over the smallest image that fits proves that every layer is there, in a shape that joins up.
        let evaluation = network.forward(Tensor::zeros([1, 3, 75, 75], (Kind::Float, device)))?;
        ensure!(
            evaluation.size() == [1, FEATURES] && number(evaluation.sum(None)).is_finite(),
            "its layers give no features"
        );
        Ok(network)
    }

    /// From `[N, 3, H, W]` in [-1, 1] to `[N, 2048]`.
    fn forward(&self, images: Tensor) -> Result<Tensor> {
        use Size::{Halved, Same, Unpadded};
        let mut x = images;
        for (name, size) in [("1a_3x3", Halved), ("2a_3x3", Unpadded), ("2b_3x3", Same)] {
            x = self.layer(&x, &format!("Conv2d_{name}"), size)?;
        }
        x = self.layer(&halve(&x), "Conv2d_3b_1x1", Same)?;
        x = halve(&self.layer(&x, "Conv2d_4a_3x3", Unpadded)?);
        for block in ["5b", "5c", "5d"] {
            x = self.mix(&x, block, [("5x5", 2), ("3x3dbl", 3)])?;
        }
        x = join([
            self.layer(&x, "Mixed_6a.branch3x3", Halved)?,
            self.branch(&x, "Mixed_6a.branch3x3dbl", 3, Halved)?,
            halve(&x),
        ])?;
        for block in ["6b", "6c", "6d", "6e"] {
            x = self.mix(&x, block, [("7x7", 3), ("7x7dbl", 5)])?;
        }
        x = join([
            self.branch(&x, "Mixed_7a.branch3x3", 2, Halved)?,
            self.branch(&x, "Mixed_7a.branch7x7x3", 4, Halved)?,
            halve(&x),
        ])?;
        for block in ["7b", "7c"] {
            x = self.mix(&x, block, [("3x3", 1), ("3x3dbl", 2)])?;
        }
        Ok(x.mean_dim([2, 3].as_slice(), false, None))
    }

    /// A 1 × 1 layer, two branches of these names and depths, and a pooled branch, side by side.
    fn mix(&self, x: &Tensor, block: &str, branches: [(&str, usize); 2]) -> Result<Tensor> {
        let name = |branch: &str| format!("Mixed_{block}.branch{branch}");
        let mut parts = vec![self.layer(x, &name("1x1"), Size::Same)?];
        for (branch, depth) in branches {
            let maps = self.branch(x, &name(branch), depth, Size::Same)?;
            if !block.starts_with('7') {
                parts.push(maps);
                continue;
            }
            // In the last stage, a branch ends in a fork.
            for fork in ["a", "b"] {
                parts.push(self.layer(&maps, &format!("{}_{}{fork}", name(branch), depth + 1), Size::Same)?);
            }
        }
        let pooled = match (self.edition, block) {
            (Edition::Of2015, "7c") => x.max_pool2d([3; 2], [1; 2], [1; 2], [1; 2], false),
            // Only torchvision's average counts the padding.
            (edition, _) => x.avg_pool2d([3; 2], [1; 2], [1; 2], false, edition == Edition::Torchvision, None),
        };
        parts.push(self.layer(&pooled, &name("_pool"), Size::Same)?);
        join(parts)
    }

    /// The layers `name_1` to `name_depth`, of which only the last may change the size.
    fn branch(&self, x: &Tensor, name: &str, depth: usize, last: Size) -> Result<Tensor> {
        (1..=depth).try_fold(x.shallow_clone(), |x, index| {
            self.layer(&x, &format!("{name}_{index}"), if index == depth { last } else { Size::Same })
        })
    }

    fn layer(&self, x: &Tensor, name: &str, size: Size) -> Result<Tensor> {
        let [filter, bias] = self.layers.get(name).with_context(|| format!("it has no layer `{name}`"))?;
        let padding = [2, 3].map(|axis| if size == Size::Same { filter.size()[axis] / 2 } else { 0 });
        let stride = if size == Size::Halved { 2 } else { 1 };
        let maps = x.f_conv2d(filter, Some(bias), [stride; 2], padding, [1; 2], 1);
        Ok(maps.ok().with_context(|| format!("its layer `{name}` has the wrong shape"))?.relu_())
    }
}

impl Extractor for Inception {
    fn provenance(&self) -> Provenance {
        let as_in_papers = self.edition == Edition::Of2015;
        let method = if as_in_papers { "TensorFlow 1 bilinear" } else { "antialiased bilinear" };
        Provenance {
            fingerprint: self.fingerprint.clone(),
            resize: format!("{method} to {SIDE} × {SIDE}"),
            as_in_papers,
        }
    }

    fn batch(&self) -> i64 {
        if self.classifier.device().is_cuda() { 64 } else { 4 }
    }

    fn features(&self, images: &Tensor) -> Tensor {
        let images = planes(&images.expand([-1, -1, -1, 3], false).contiguous());
        let input = match self.edition {
            Edition::Torchvision => images.internal_upsample_bilinear2d_aa([SIDE; 2], false, None, None) / 127.5 - 1.0,
            Edition::Of2015 => (stretch(&stretch(&images, 3), 2) - 128.0) / 128.0,
        };
        self.forward(input).expect("the layers were tried when they were loaded")
    }

    fn logits(&self, features: &Tensor) -> Option<Tensor> {
        Some(features.linear(&self.classifier, self.bias.as_ref()))
    }
}

fn halve(maps: &Tensor) -> Tensor {
    maps.max_pool2d([3; 2], [2; 2], [0; 2], [1; 2], false)
}

fn join(parts: impl AsRef<[Tensor]>) -> Result<Tensor> {
    Tensor::f_cat(parts.as_ref(), 1).ok().context("its branches do not join up")
}

/// Resizes one axis as TensorFlow 1 did: pixel `i` is read at `i × old / new`, with no half-pixel shift.
fn stretch(images: &Tensor, axis: i64) -> Tensor {
    let length = images.size()[axis as usize];
    let places = Tensor::arange(SIDE, (Kind::Float, images.device())) * (length as f64 / SIDE as f64);
    let before = places.to_kind(Kind::Int64);
    let after = (&before + 1).clamp_max(length - 1);
    let weights = places.frac().view(if axis == 2 { [SIDE, 1] } else { [1, SIDE] });
    images.index_select(axis, &before).lerp_tensor(&images.index_select(axis, &after), &weights)
}
