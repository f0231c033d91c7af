//! What a layer sees of a forward pass.

use ganzoo_torch::{RandomSource, affine};
use tch::{Kind, Tensor};

use super::interleaving::Interleaving;
use super::{Buffer, Param};

/// How a pass behaves.
#[derive(Clone, Copy)]
pub struct Mode<'a> {
    /// The stream for dropout and noise while training. With none, layers are deterministic and use their running
    /// statistics.
    pub training: Option<&'a RandomSource>,
    /// How far this pass moves the running statistics towards its own, if at all.
    pub tracking: Option<f64>,
    /// How many batches lie end to end in this pass. Batch norm takes each alone, and tracks only the first.
    pub batches: i64,
    /// The type that products and convolutions run in.
    pub precision: Kind,
}

impl<'a> Mode<'a> {
    /// Each sample's output depends on that sample alone.
    pub const EVALUATE: Mode<'static> = Mode { training: None, tracking: None, batches: 1, precision: Kind::Float };

    /// A training pass that leaves the running statistics alone.
    pub fn train(random: &'a RandomSource, precision: Kind) -> Self {
        Self { training: Some(random), tracking: None, batches: 1, precision }
    }

    /// The same pass, updating the running statistics.
    pub fn tracked(self) -> Self {
        Self { tracking: Some(0.1), ..self }
    }
}

/// One forward pass of one chain, or of all chains of a [stackable](super::Layout::stackable) or
/// [interleavable](super::Layout::interleavable) network.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    /// How it behaves.
    pub mode: Mode<'a>,
    /// Each sample's class as one-hot `[N, classes]`, in a conditional generator.
    pub classes: Option<&'a Tensor>,
    pub(super) params: &'a [Tensor],
    pub(super) buffers: &'a [Tensor],
    pub(super) interleaving: Option<Interleaving>,
}

impl Pass<'_> {
    /// A trained tensor.
    pub fn param(&self, param: Param) -> &Tensor {
        &self.params[param.0]
    }

    /// A buffer. Change it only in place, and only when the mode is tracking.
    pub fn buffer(&self, buffer: Buffer) -> &Tensor {
        &self.buffers[buffer.0]
    }

    /// `x` in the type that products run in.
    pub fn cast(&self, x: &Tensor) -> Tensor {
        if x.kind() == self.mode.precision { x.shallow_clone() } else { x.to_kind(self.mode.precision) }
    }

    /// While training, zeroes each element with probability `rate`, and scales the rest up.
    pub fn dropout(&self, x: Tensor, rate: f64) -> Tensor {
        match self.mode.training {
            Some(random) if rate > 0.0 => {
                let mask = self.like(&x, |shape| random.uniform(shape).ge_(rate).g_div_scalar_(1.0 - rate));
                x * mask
            }
            _ => x,
        }
    }

    /// While training, adds Gaussian noise of this deviation.
    pub fn noise(&self, x: Tensor, deviation: f64) -> Tensor {
        match self.mode.training {
            Some(random) if deviation > 0.0 => {
                let noise = self.like(&x, |shape| random.normal(shape).g_mul_scalar_(deviation));
                x + noise
            }
            _ => x,
        }
    }

    /// `x W + b`, with each chain's own weights.
    pub(super) fn affine(&self, x: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Tensor {
        match self.interleaving {
            Some(interleaving) if interleaving.chains > 1 => interleaving.affine(x, weight, bias),
            _ => affine(x, weight, bias),
        }
    }

    /// Draws in the shape, type and memory order of `x`.
    fn like(&self, x: &Tensor, draw: impl FnOnce(&[i64]) -> Tensor) -> Tensor {
        let drawn = match x.size()[..] {
            [count, channels, height, width] if self.interleaving.is_none() => {
                super::to_maps(&draw(&[count, height, width, channels]))
            }
            ref shape => draw(shape),
        };
        drawn.to_kind(x.kind())
    }
}
