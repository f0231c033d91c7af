//! Normalisation layers.

use tch::Tensor;

use super::{Buffer, Init, Layout, Mode, Param, Pass};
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
    pub fn couples_batch(self) -> bool {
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
        layout.has_batch_norm |= kind.couples_batch();
        let shape = if kind == NormKind::ConditionalBatch { vec![layout.classes, channels] } else { vec![channels] };
        let affine = [("scale", 1.0), ("bias", 0.0)]
            .map(|(part, value)| layout.param(&format!("{name}.{part}"), &shape, Init::Constant(value)));
        let running = kind.couples_batch().then(|| {
            [("mean", 0.0), ("variance", 1.0)]
                .map(|(part, value)| layout.buffer(&format!("{name}.{part}"), &[channels], Init::Constant(value)))
        });
        Self { kind, affine: Some(affine), running }
    }

    /// Whether it hands back its input itself.
    pub fn is_identity(&self) -> bool {
        self.affine.is_none()
    }

    /// Normalises `[N, C]` or `[N, C, H, W]`.
    pub fn forward(&self, pass: &Pass, x: Tensor) -> Tensor {
        let Some(affine) = self.affine else { return x };
        let [scale, bias] = affine.map(|param| pass.param(param));
        match self.kind {
            NormKind::Layer => x.group_norm(1, Some(pass.cast(scale)), Some(pass.cast(bias)), EPSILON, false),
            NormKind::ConditionalBatch => {
                let classes = pass.classes.expect("conditional batch norm runs in a conditional generator");
                let mut shape = x.size();
                shape[2..].fill(1);
                shape[0] = -1;
                let [scale, bias] = [scale, bias].map(|table| pass.cast(&classes.matmul(table).view(&shape[..])));
                self.over_batch(pass, &x, None, None) * scale + bias
            }
            _ => self.over_batch(pass, &x, Some(scale), Some(bias)),
        }
    }

    fn over_batch(&self, pass: &Pass, x: &Tensor, scale: Option<&Tensor>, bias: Option<&Tensor>) -> Tensor {
        let training = pass.mode.training.is_some();
        let normalise = |x: &Tensor, tracking: Option<f64>| {
            let running = self.running.filter(|_| !training || tracking.is_some());
            let [mean, variance] = [0, 1].map(|part| running.map(|buffers| pass.buffer(buffers[part])));
            x.batch_norm(scale, bias, mean, variance, training, tracking.unwrap_or(0.0), EPSILON, true)
        };
        let Mode { mut tracking, batches, .. } = pass.mode;
        if !training || batches == 1 {
            return normalise(x, tracking);
        }
        Tensor::cat(&x.chunk(batches, 0).iter().map(|batch| normalise(batch, tracking.take())).collect::<Vec<_>>(), 0)
    }
}
