//! Layers whose weights are views of a player's one flat buffer.
//!
//! A layer declares its weights in a [`Layout`], and reads them from a [`Pass`]. Feature maps are `[N, C, H, W]` in
//! shape and channels-last in memory, so [`to_maps`] and [`from_maps`] copy nothing.

mod conv;
mod interleaving;
mod layout;
mod linear;
mod network;
mod norm;
mod pass;
mod weight;

pub use conv::Conv;
pub use ganzoo_torch::leaky_relu;
pub use layout::{Buffer, Init, Layout, Param, Slot};
pub use linear::Linear;
pub use network::Network;
pub use norm::{Norm, NormKind};
pub use pass::{Mode, Pass};
use tch::Tensor;

/// `max(x, 0)`, which is written over `x` if no other tensor shares its memory.
pub fn relu(x: Tensor) -> Tensor {
    leaky_relu(x, 0.0)
}

/// From `[N, H, W, C]` to `[N, C, H, W]`.
pub fn to_maps(images: &Tensor) -> Tensor {
    images.permute([0, 3, 1, 2])
}

/// From `[N, C, H, W]` to `[N, H, W, C]`.
pub fn from_maps(maps: &Tensor) -> Tensor {
    maps.permute([0, 2, 3, 1])
}
