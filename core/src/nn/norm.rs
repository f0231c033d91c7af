//! Normalisation layers.

use ganzoo_torch::standardize;
use tch::Tensor;

use super::interleaving::side_by_side;
use super::{Buffer, Init, Layout, Mode, Param, Pass, from_maps, to_maps};
use crate::choices;

const EPSILON: f64 = 1e-5;

choices! {
    /// How a network is normalised.
    pub enum NormKind {
        /// Not at all.
        None,
        /// Each channel over the batch.
        Batch,
        /// Each sample over its channels and positions, with a scale and a bias for each channel.
        Layer,
        /// Each weight by its largest singular value.
        Spectral,
        /// Batch norm with a scale and a bias for each class, in a conditional generator.
        ConditionalBatch,
    }
}

impl NormKind {
    /// Whether a sample's output depends on the rest of its batch.
    pub fn uses_batch_statistics(self) -> bool {
        matches!(self, NormKind::Batch | NormKind::ConditionalBatch)
    }
}

/// Normalises activations. It does nothing for [`NormKind::None`] and [`NormKind::Spectral`].
pub struct Norm {
    kind: NormKind,
    /// The scale and the bias.
    affine: Option<[Param; 2]>,
    /// The mean and the variance.
    running: Option<[Buffer; 2]>,
}

impl Norm {
    /// A layer for this many channels.
    pub fn new(layout: &mut Layout, name: &str, kind: NormKind, channels: i64) -> Self {
        if matches!(kind, NormKind::None | NormKind::Spectral) {
            return Self { kind, affine: None, running: None };
        }
        layout.stackable = false;
        let shape = if kind == NormKind::ConditionalBatch { vec![layout.classes, channels] } else { vec![channels] };
        let affine = [("scale", 1.0), ("bias", 0.0)]
            .map(|(part, value)| layout.param(&format!("{name}.{part}"), &shape, Init::Constant(value)));
        let running = kind.uses_batch_statistics().then(|| running_statistics(layout, name, channels));
        Self { kind, affine: Some(affine), running }
    }

    /// Batch norm with no scale or bias.
    pub fn standardizing(layout: &mut Layout, name: &str, channels: i64) -> Self {
        layout.stackable = false;
        Self { kind: NormKind::Batch, affine: None, running: Some(running_statistics(layout, name, channels)) }
    }

    /// Normalises `[N, C]` or `[N, C, H, W]`.
    pub fn forward(&self, pass: &Pass, x: Tensor) -> Tensor {
        let Some(affine) = self.affine else {
            return if self.running.is_some() { self.over_batch(pass, &x, None, None) } else { x };
        };
        let [scale, bias] = affine.map(|param| pass.param(param));
        match self.kind {
            NormKind::Layer => over_sample(pass, &x, pass.cast(scale), pass.cast(bias)),
            NormKind::ConditionalBatch => {
                let classes = pass.classes.expect("conditional batch norm runs in a conditional generator");
                let mut shape = x.size();
                shape[2..].fill(1);
                shape[0] = -1;
                let [scale, bias] =
                    [scale, bias].map(|table| pass.cast(&pass.affine(classes, table, None).view(&shape[..])));
                self.over_batch(pass, &x, None, None) * scale + bias
            }
            _ => self.over_batch(pass, &x, Some(scale), Some(bias)),
        }
    }

    fn over_batch(&self, pass: &Pass, x: &Tensor, scale: Option<&Tensor>, bias: Option<&Tensor>) -> Tensor {
        let (training, Mode { mut tracking, batches, .. }) = (pass.mode.training.is_some(), pass.mode);
        let running = |tracking: Option<f64>| {
            let buffers = self.running.filter(|_| !training || tracking.is_some());
            [0, 1].map(|part| buffers.map(|buffers| pass.buffer(buffers[part])))
        };
        let normalise = |x: &Tensor, [scale, bias]: Pair, [mean, variance]: Pair, tracking: Option<f64>| {
            x.batch_norm(scale, bias, mean, variance, training, tracking.unwrap_or(0.0), EPSILON, true)
        };
        if let Some(interleaving) = pass.interleaving {
            let [affine, statistics] = [[scale, bias], running(tracking)]
                .map(|pair| pair.map(|values| values.map(|values| interleaving.for_each_batch(values))));
            let [affine, statistics] = [&affine, &statistics].map(|pair| pair.each_ref().map(Option::as_ref));
            let count = interleaving.chains * interleaving.batches;
            let output = side_by_side(x, count, |x| normalise(x, affine, statistics, tracking));
            for (buffer, moved) in
                running(tracking).iter().flatten().zip(statistics.iter().flatten()).filter(|_| training)
            {
                buffer.shallow_clone().copy_(&moved.narrow(0, 0, buffer.numel() as i64).view_as(buffer));
            }
            return output;
        }
        let mut alone = |batch: &Tensor| normalise(batch, [scale, bias], running(tracking), tracking.take());
        if !training || batches == 1 {
            return alone(x);
        }
        Tensor::cat(&x.chunk(batches, 0).iter().map(alone).collect::<Vec<_>>(), 0)
    }
}

fn running_statistics(layout: &mut Layout, name: &str, channels: i64) -> [Buffer; 2] {
    layout.has_batch_norm = true;
    [("mean", 0.0), ("variance", 1.0)]
        .map(|(part, value)| layout.buffer(&format!("{name}.{part}"), &[channels], Init::Constant(value)))
}

type Pair<'a> = [Option<&'a Tensor>; 2];

fn over_sample(pass: &Pass, x: &Tensor, scale: Tensor, bias: Tensor) -> Tensor {
    if !x.device().is_cuda() {
        return x.group_norm(1, Some(scale), Some(bias), EPSILON, false);
    }
    // A GPU's group norm would first copy the maps so that their channels lie first. This takes them as they lie.
    let whole = |x: &Tensor| standardize(&x.flatten(1, -1), EPSILON).view_as(x);
    let x = if x.dim() == 4 && pass.interleaving.is_none() { to_maps(&whole(&from_maps(x))) } else { whole(x) };
    let chains = pass.interleaving.map_or(1, |interleaving| interleaving.chains);
    let [scale, bias] = [scale, bias].map(|values| (2..x.dim()).fold(values, |values, _| values.unsqueeze(-1)));
    bias.addcmul(&x.unflatten(0, [-1, chains]), &scale).flatten(0, 1)
}
