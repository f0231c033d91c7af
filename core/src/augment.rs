//! Random changes to what the critic sees.

use anyhow::Result;
use ganzoo_torch::{RandomSource, with_derivative};
use tch::{Kind, Tensor};

use crate::data::Shape;
use crate::game::{Game, Loss};
use crate::nn::{from_maps, to_maps};
use crate::objective::Setup;

/// A random change, applied to real and fake samples alike as the critic's first layer.
pub trait Augmentation {
    /// Changes `[N, D]` or `[N, H, W, C]` samples, each in its own way. Penalties differentiate this twice.
    fn apply(&self, samples: &Tensor, random: &RandomSource) -> Tensor;

    /// Hears each update of the critic. It may log numbers and set its variables, and adds no term.
    fn observe(&self, _game: &Game) -> Loss {
        Loss::default()
    }
}

/// The options of an [`Augmentation`].
pub trait AugmentationSpec {
    /// Refuses data that it cannot change.
    fn check(&self, shape: Shape) -> Result<()>;

    /// Makes the augmentation.
    fn build(&self, setup: &Setup) -> Box<dyn Augmentation>;
}

/// Mirrors each of `[N, H, W, C]` images from left to right, with a chance of a half.
pub fn mirror(images: &Tensor, random: &RandomSource) -> Tensor {
    images.flip([2]).where_self(&random.uniform(&[images.size()[0], 1, 1, 1]).lt(0.5), images)
}

/// Moves each of `[N, H, W, C]` images by whole pixels, up to this `share` of each side, and fills the gap with zeros.
pub fn translate(images: &Tensor, share: f64, random: &RandomSource) -> Tensor {
    [1, 2].into_iter().fold(images.shallow_clone(), |images, axis| {
        let side = images.size()[axis];
        let reach = (side as f64 * share).round() as i64;
        let sources = offsets(&images, axis, 2 * reach + 1, random) + reach;
        let inside = sources.clamp(0, side - 1);
        images.gather(axis as i64, &inside.expand_as(&images), false) * inside.eq_tensor(&sources)
    })
}

/// Each position along `axis` of `[N, H, W, C]` images, less one draw below `bound` for each image.
pub fn offsets(images: &Tensor, axis: usize, bound: i64, random: &RandomSource) -> Tensor {
    let (size, mut shape) = (images.size(), [1; 4]);
    shape[axis] = -1;
    Tensor::arange(size[axis], (Kind::Int64, images.device())).view(shape)
        - random.indices(size[0], bound).view([-1, 1, 1, 1])
}

/// Reads `[N, H, W, C]` images at `[N, _, _, 2]` places, whose x and y run from −1 at the first pixel to 1 at the last.
///
/// Pixels are interpolated bilinearly, and the edge is repeated. Penalties can differentiate it twice.
pub fn resample(images: &Tensor, places: &Tensor) -> Tensor {
    from_maps(&gather(&to_maps(images), places))
}

fn interpolate(maps: &Tensor, places: &Tensor) -> Tensor {
    let (bilinear, repeat_edge) = (0, 1);
    maps.grid_sampler_2d(places, bilinear, repeat_edge, true)
}

/// libtorch's own has no second derivative. It is linear, so that of its transpose is itself.
fn gather(maps: &Tensor, places: &Tensor) -> Tensor {
    let (kept, size) = (places.shallow_clone(), maps.size());
    with_derivative([maps], || interpolate(maps, places), move |_, gradient, _| [Some(spread(gradient, &kept, &size))])
}

/// The transpose of [`gather`] from maps of `size`.
fn spread(maps: &Tensor, places: &Tensor, size: &[i64]) -> Tensor {
    let transpose = || {
        let blank = Tensor::zeros(size, (maps.kind(), maps.device())).set_requires_grad(true);
        let product = (interpolate(&blank, places) * maps.detach()).sum(None);
        Tensor::run_backward(&[product], &[blank], false, false).remove(0)
    };
    let kept = places.shallow_clone();
    with_derivative([maps], || tch::with_grad(transpose), move |_, gradient, _| [Some(gather(gradient, &kept))])
}
