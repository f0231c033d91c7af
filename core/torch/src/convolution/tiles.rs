//! The linear map from the tiles of some images to the points of Winograd's algorithm, and its transpose.

use std::array::from_fn;

use tch::{Device, Kind, Tensor};

use crate::kernel::{Shared, in_parallel, vectorised};
use crate::with_floats;

/// Cuts `[N, H, W, C]` images into tiles of `SIDE` × `SIDE` pixels, and takes each to `POINTS` × `POINTS` numbers.
///
/// A tile takes every `stride`th pixel, and the `stride²` tiles that interleave count as more channels. A strip of tiles
/// is mapped down its columns all at once, which reads the image in order, and then along the rows of each tile.
pub struct Tiles<const POINTS: usize, const SIDE: usize> {
    /// The map along one axis.
    pub basis: [[f32; SIDE]; POINTS],
    /// H, W and C.
    pub image: [usize; 3],
    /// The tiles down and across.
    pub count: [usize; 2],
    /// Pixels from one tile to the next.
    pub step: usize,
    pub stride: usize,
    /// Pixels by which the first tile overhangs. All that lies outside an image is 0.
    pub padding: usize,
}

/// One row of tiles, in one vertical phase of the stride.
struct Strip<const SIDE: usize> {
    /// Where its image starts, if this is that image's first strip.
    opens: Option<usize>,
    /// Where each of its rows starts, if that is inside the image.
    rows: [Option<usize>; SIDE],
    /// For each tile, where it starts in a padded row and in a plane of points.
    tiles: Vec<(usize, usize)>,
}

impl<const POINTS: usize, const SIDE: usize> Tiles<POINTS, SIDE> {
    /// From contiguous images to `[POINTS², tiles, channels]`.
    pub fn gather(&self, images: &Tensor) -> Tensor {
        let (count, [row, margin, run]) = (images.size()[0] as usize, self.lengths());
        let points =
            planes([POINTS * POINTS, count * self.count[0] * self.count[1], self.stride * run].map(|it| it as i64));
        let (memory, plane) = memory_of(&points);
        let zeros = vec![0.0; row];
        with_floats(images, |images| {
            let points = Shared::of(&memory);
            self.each_strip(count, |strip, half| {
                let rows = strip.rows.map(|start| start.map_or(&zeros[..], |start| &images[start..][..row]));
                mix::<false, _, _>(&self.basis, rows, half.each_mut().map(|half| &mut half[margin..][..row]));
                for (y, half) in half.iter().enumerate() {
                    for &(left, start) in &strip.tiles {
                        // SAFETY: each tile has its own place in every plane.
                        let places = from_fn(|x| unsafe { points.part((y * POINTS + x) * plane + start, run) });
                        mix::<false, _, _>(&self.basis, from_fn(|x| &half[left + x * run..][..run]), places);
                    }
                }
            });
        });
        points
    }

    /// The transpose of [`Tiles::gather`], from [`planes`] of points. It overwrites `images`.
    pub fn scatter(&self, points: &Tensor, images: &mut Tensor) {
        let (count, [row, margin, run]) = (images.size()[0] as usize, self.lengths());
        let (memory, plane) = memory_of(points);
        let transposed: [[f32; POINTS]; SIDE] = from_fn(|pixel| self.basis.map(|weights| weights[pixel]));
        with_floats(&memory, |points| {
            let images = Shared::of(images);
            self.each_strip(count, |strip, half| {
                if let Some(start) = strip.opens {
                    // SAFETY: one thread has all the strips of an image.
                    unsafe { images.part(start, self.image[0] * row) }.fill(0.0);
                }
                for (y, half) in half.iter_mut().enumerate() {
                    half.fill(0.0);
                    for &(left, start) in &strip.tiles {
                        let mut runs = half[left..].chunks_exact_mut(run);
                        let pixels = from_fn(|_| runs.next().expect("a padded row holds every tile"));
                        let places = from_fn(|x| &points[(y * POINTS + x) * plane + start..][..run]);
                        mix::<true, _, _>(&transposed, places, pixels);
                    }
                }
                // SAFETY: as above, and the rows of a strip differ.
                let rows = strip.rows.map(|at| at.map_or(&mut [][..], |at| unsafe { images.part(at, row) }));
                mix::<true, _, _>(&transposed, half.each_ref().map(|half| &half[margin..][..row]), rows);
            });
        });
    }

    /// The numbers in a row of an image, in the padding before it, and in the pixels of one stride.
    fn lengths(&self) -> [usize; 3] {
        [self.image[1], self.padding, self.stride].map(|pixels| pixels * self.image[2])
    }

    /// Visits each strip, with a padded row for each point as scratch. It starts as zeros.
    fn each_strip(&self, images: usize, visit: impl Fn(&Strip<SIDE>, &mut [Vec<f32>; POINTS]) + Sync) {
        let Self { image: [height, _, channels], count: [down, across], step, stride, padding, .. } = *self;
        let [row, margin, run] = self.lengths();
        let padded = (margin + row).max((across - 1) * step * channels + SIDE * run);
        in_parallel(images, |images| {
            let mut half = from_fn(|_| vec![0.0; padded]);
            let mut strip = Strip { opens: None, rows: [None; SIDE], tiles: vec![(0, 0); across] };
            for (image, index) in images.flat_map(|image| (0..down * stride).map(move |index| (image, index))) {
                let (y, phase) = (index / stride, index % stride);
                strip.opens = (index == 0).then_some(image * height * row);
                strip.rows = from_fn(|at| {
                    let line = (y * step + phase + at * stride).checked_sub(padding).filter(|&line| line < height)?;
                    Some((image * height + line) * row)
                });
                for (x, tile) in strip.tiles.iter_mut().enumerate() {
                    *tile = (x * step * channels, (((image * down + y) * across + x) * stride + phase) * run);
                }
                visit(&strip, &mut half);
            }
        });
    }
}

/// An empty stack of matrices. If they lay a power of two apart, they would all fall in one set of the cache.
pub fn planes(shape: [i64; 3]) -> Tensor {
    Tensor::empty_strided(shape, [shape[1] * shape[2] + 16, shape[2], 1], (Kind::Float, Device::Cpu))
}

/// The numbers of some [`planes`] with the gaps between them, and the distance from one plane to the next.
fn memory_of(planes: &Tensor) -> (Tensor, usize) {
    let (size, plane) = (planes.size(), planes.stride()[0]);
    (planes.as_strided([(size[0] - 1) * plane + size[1] * size[2]], [1], None), plane as usize)
}

/// Writes a weighted sum of `inputs` to each of `outputs`, or adds it. An output may be empty.
#[inline(always)]
fn mix<const ADD: bool, const IN: usize, const OUT: usize>(
    weights: &[[f32; IN]; OUT],
    inputs: [&[f32]; IN],
    mut outputs: [&mut [f32]; OUT],
) {
    vectorised(
        #[inline(always)]
        || {
            let done = mix_lanes::<16, ADD, IN, OUT>(weights, &inputs, &mut outputs, 0);
            if done < inputs[0].len() {
                let done = mix_lanes::<4, ADD, IN, OUT>(weights, &inputs, &mut outputs, done);
                mix_lanes::<1, ADD, IN, OUT>(weights, &inputs, &mut outputs, done);
            }
        },
    );
}

/// Mixes `LANES` numbers at a time from `at` on, and says how far that went.
#[inline(always)]
fn mix_lanes<const LANES: usize, const ADD: bool, const IN: usize, const OUT: usize>(
    weights: &[[f32; IN]; OUT],
    inputs: &[&[f32]; IN],
    outputs: &mut [&mut [f32]; OUT],
    mut at: usize,
) -> usize {
    while at + LANES <= inputs[0].len() {
        let mut vectors = [[0.0; LANES]; IN];
        for (vector, input) in vectors.iter_mut().zip(inputs) {
            vector.copy_from_slice(&input[at..at + LANES]);
        }
        for (output, weights) in outputs.iter_mut().zip(weights) {
            let Some(output) = output.get_mut(at..at + LANES) else { continue };
            // Adding to -0 changes nothing, so the compiler drops the first addition.
            let mut sum = [-0.0; LANES];
            if ADD {
                sum.copy_from_slice(output);
            }
            for (vector, weight) in vectors.iter().zip(weights) {
                for (sum, value) in sum.iter_mut().zip(vector) {
                    *sum += weight * value;
                }
            }
            output.copy_from_slice(&sum);
        }
        at += LANES;
    }
    at
}
