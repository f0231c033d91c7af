//! Winograd's minimal filtering (Lavin and Gray, 2016), for a convolution and both its derivatives.
//!
//! A tile of 4 × 4 outputs is a product of polynomials, so it follows from their values at a few points. A 3 × 3 filter
//! then takes 36 multiplications in place of 144. A 4 × 4 filter of stride 2 is four interleaved 2 × 2 filters, which
//! take 25 each in place of 64. All that is left is one matrix product over the channels at each point.

use std::array::from_fn;

use tch::{Device, Kind, Tensor};

use super::Geometry;
use super::tiles::{Tiles, planes};
use crate::product::{Product, Start};

/// The side of a tile of outputs.
const TILE: usize = 4;
/// Tiles in one product: enough to run at full speed, and few enough to stay in the cache.
const TILES_AT_ONCE: usize = 128;
/// What one point of a transform costs, in multiplications of a matrix product, as measured.
const TRANSFORM_COST: usize = 18;

/// A convolution of some [`Geometry`]. Every tensor is contiguous, with its channels last.
pub trait Convolution: Send + Sync {
    /// A filter at the points, as `[points, outputs, inputs]`. They are the same for images of any size.
    fn points(&self, filter: &Tensor) -> Tensor;
    fn convolve(&self, images: &Tensor, points: &Tensor) -> Tensor;
    fn image_gradient(&self, maps: &Tensor, points: &Tensor) -> Tensor;
    fn filter_gradient(&self, maps: &Tensor, images: &Tensor) -> Tensor;
}

/// The algorithm, if it fits and saves enough multiplications to pay for its transforms.
pub fn if_faster(geometry: Geometry) -> Option<Box<dyn Convolution>> {
    // Among simple binary fractions, these points about minimise the rounding error. The last point is always infinity.
    match geometry.kernel.div_ceil(geometry.stride) {
        2 => Some(Box::new(Winograd::<5, 2>::if_faster(geometry, &[0.375, -0.375, 1.375, -1.375])?)),
        3 => Some(Box::new(Winograd::<6, 3>::if_faster(geometry, &[0.0, 0.625, -0.625, 1.5, -1.5])?)),
        _ => None,
    }
}

/// For filters of `TAPS` × `TAPS` in each phase of the stride. `POINTS` is `TILE + TAPS - 1`.
struct Winograd<const POINTS: usize, const TAPS: usize> {
    images: Tiles<POINTS, POINTS>,
    maps: Tiles<POINTS, TILE>,
    filter: Tiles<POINTS, TAPS>,
    groups: i64,
    /// Images in one product.
    chunk: i64,
}

impl<const POINTS: usize, const TAPS: usize> Winograd<POINTS, TAPS> {
    fn if_faster(geometry: Geometry, nodes: &[f64]) -> Option<Self> {
        let Geometry { count: images, image, maps, kernel, stride, padding, groups, is_frozen } = geometry;
        let count = [maps[0], maps[1]].map(|side| side.div_ceil(TILE));
        let (tiles, inputs, outputs) = (images * count[0] * count[1], stride * stride * image[2], maps[2]);
        let weights = inputs * outputs / groups;
        let transformed = tiles * (inputs + outputs) + if is_frozen { 0 } else { weights };
        let cost = POINTS * POINTS * (tiles * weights + TRANSFORM_COST * transformed);
        let plain = images * maps[0] * maps[1] * kernel * kernel * image[2] * outputs / groups;
        // The phases of a stride would mix the groups.
        (cost < plain && (groups == 1 || stride == 1)).then(|| Self {
            images: Tiles { basis: interpolation(nodes), image, count, step: TILE * stride, stride, padding },
            maps: Tiles { basis: evaluation(nodes), image: maps, count, step: TILE, stride: 1, padding: 0 },
            filter: Tiles {
                basis: evaluation(nodes),
                image: [kernel, kernel, image[2] / groups],
                count: [1, 1],
                step: 0,
                stride,
                padding: 0,
            },
            groups: groups as i64,
            chunk: images.div_ceil(tiles.div_ceil(TILES_AT_ONCE)) as i64,
        })
    }

    /// Takes `input` to its points, multiplies them by those of each group's filter, and takes the products back to pixels.
    fn apply<const FROM: usize, const TO: usize>(
        &self,
        (from, to): (&Tiles<POINTS, FROM>, &Tiles<POINTS, TO>),
        input: &Tensor,
        filters: &[Tensor],
    ) -> Tensor {
        let output = empty(input.size()[0], to.image);
        for (input, mut output) in input.split(self.chunk, 0).iter().zip(output.split(self.chunk, 0)) {
            let points = from.gather(input);
            let products = planes([points.size()[0], points.size()[1], self.groups * filters[0].size()[2]]);
            for ((products, points), filter) in self.by_group(&products, 2).zip(self.by_group(&points, 2)).zip(filters)
            {
                Product::new(&products, &points, filter, Start::Zeros).run();
            }
            to.scatter(&products, &mut output);
        }
        output
    }

    fn by_group(&self, points: &Tensor, axis: i64) -> impl Iterator<Item = Tensor> + use<POINTS, TAPS> {
        points.chunk(self.groups, axis).into_iter()
    }
}

impl<const POINTS: usize, const TAPS: usize> Convolution for Winograd<POINTS, TAPS> {
    fn points(&self, filter: &Tensor) -> Tensor {
        self.filter.gather(filter)
    }

    fn convolve(&self, images: &Tensor, points: &Tensor) -> Tensor {
        self.apply((&self.images, &self.maps), images, &points.transpose(1, 2).chunk(self.groups, 2))
    }

    fn image_gradient(&self, maps: &Tensor, points: &Tensor) -> Tensor {
        self.apply((&self.maps, &self.images), maps, &points.chunk(self.groups, 1))
    }

    fn filter_gradient(&self, maps: &Tensor, images: &Tensor) -> Tensor {
        let channels = self.filter.stride.pow(2) * self.filter.image[2];
        let (sum, mut start) =
            (planes([POINTS * POINTS, self.maps.image[2], channels].map(|it| it as i64)), Start::Zeros);
        for (maps, images) in maps.split(self.chunk, 0).iter().zip(images.split(self.chunk, 0)) {
            let operands =
                self.by_group(&self.maps.gather(maps), 2).zip(self.by_group(&self.images.gather(&images), 2));
            for (sum, (maps, images)) in self.by_group(&sum, 1).zip(operands) {
                Product::new(&sum, &maps.transpose(1, 2), &images, start).run();
            }
            start = Start::Output;
        }
        let mut filter = empty(self.maps.image[2] as i64, self.filter.image);
        self.filter.scatter(&sum, &mut filter);
        filter
    }
}

fn empty(count: i64, [height, width, channels]: [usize; 3]) -> Tensor {
    Tensor::empty([count, height as i64, width as i64, channels as i64], (Kind::Float, Device::Cpu))
}

/// From a polynomial's coefficients to its values at the points.
fn evaluation<const POINTS: usize, const TERMS: usize>(nodes: &[f64]) -> [[f32; TERMS]; POINTS] {
    from_fn(|point| {
        from_fn(
            |power| {
                if point + 1 < POINTS { nodes[point].powi(power as i32) as f32 } else { (power + 1 == TERMS).into() }
            },
        )
    })
}

/// The coefficients of each point's Lagrange polynomial.
fn interpolation<const POINTS: usize>(nodes: &[f64]) -> [[f32; POINTS]; POINTS] {
    from_fn(|point| {
        let one: [f64; POINTS] = from_fn(|power| (power == 0).into());
        let product = (0..POINTS - 1).filter(|&other| other != point).fold(one, |product, other| {
            let scale = if point + 1 < POINTS { nodes[point] - nodes[other] } else { 1.0 };
            from_fn(|power| {
                (power.checked_sub(1).map_or(0.0, |lower| product[lower]) - nodes[other] * product[power]) / scale
            })
        });
        product.map(|coefficient| coefficient as f32)
    })
}
