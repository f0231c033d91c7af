//! Many chains, or many batches, in one pass of a GPU.
//!
//! The samples of all chains alternate along the batch axis, and maps are contiguous with their channels first. So
//! `[N × chains, C, H, W]` is also `[N, chains × C, H, W]`, on which a grouped convolution or a norm serves every chain
//! with one kernel. Batches alternate in the same way, which keeps their statistics apart. A model sees one long batch.

use ganzoo_torch::affine;
use tch::Tensor;

/// The batch axis is `[sample, batch, chain]`.
#[derive(Clone, Copy)]
pub(super) struct Interleaving {
    pub chains: i64,
    pub batches: i64,
}

impl Interleaving {
    /// From `[chains, batches × N, ...]` to one batch.
    pub fn merge(self, apart: &Tensor) -> Tensor {
        apart.unflatten(1, [self.batches, -1]).transpose(0, 2).flatten(0, 2)
    }

    /// The inverse of [`Interleaving::merge`].
    pub fn separate(self, merged: &Tensor) -> Tensor {
        merged.unflatten(0, [-1, self.batches, self.chains]).transpose(0, 2).contiguous().flatten(1, 2)
    }

    /// Each chain's `x W + b`.
    pub fn affine(self, x: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Tensor {
        affine(&x.unflatten(0, [-1, self.chains]).transpose(0, 1), weight, bias).transpose(0, 1).flatten(0, 1)
    }

    /// A number for each channel of each chain, repeated for each batch.
    pub fn for_each_batch(self, values: &Tensor) -> Tensor {
        values.unsqueeze(0).expand([&[self.batches], &values.size()[..]].concat(), false).reshape([-1])
    }
}

/// Calls `layer` with every `count` samples of `x` side by side as channels, and parts its result again.
pub(super) fn side_by_side(x: &Tensor, count: i64, layer: impl FnOnce(&Tensor) -> Tensor) -> Tensor {
    let samples = x.size()[0];
    regroup(&layer(&regroup(x, samples / count)), samples)
}

/// The same numbers, contiguous, with this many rows and as many channels as that leaves.
pub(super) fn regroup(x: &Tensor, rows: i64) -> Tensor {
    // An axis of length 1 may have any stride, from which cuDNN would guess a layout. Flattening forgets them.
    x.reshape([-1]).view(&[&[rows, -1], &x.size()[2..]].concat()[..])
}
