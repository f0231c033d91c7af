//! A convolution's gradient with respect to its images, as one matrix product that gives every patch.
//!
//! libtorch's kernels fill their vector registers with the images' channels, so with few of those they run at a fraction
//! of their speed. This does not.

use std::array::from_fn;

use tch::{Device, Kind, Tensor};

use super::Geometry;
use crate::affine;
use crate::kernel::{Shared, in_parallel};
use crate::with_floats;

/// Whether this beats libtorch.
pub fn is_faster(geometry: Geometry) -> bool {
    geometry.groups == 1 && geometry.image[2] < 8 * geometry.stride * geometry.stride
}

/// Every tensor is contiguous, with its channels last.
pub fn image_gradient(geometry: Geometry, maps: &Tensor, filter: &Tensor) -> Tensor {
    let Geometry { count, image: [height, width, channels], .. } = geometry;
    let images = Tensor::empty([count, height, width, channels].map(|size| size as i64), (Kind::Float, Device::Cpu));
    with_floats(&affine(&maps.flatten(0, 2), &filter.flatten(1, -1), None), |patches| {
        let (images, pixels, taps) = (Shared::of(&images), height * width * channels, patches.len() / count);
        in_parallel(count, |range| {
            for at in range {
                // SAFETY: each image goes to one thread.
                add_up(geometry, &patches[at * taps..][..taps], unsafe { images.part(at * pixels, pixels) });
            }
        });
    });
    images
}

/// Makes one image the sum of its patches, less their padding.
fn add_up(geometry: Geometry, patches: &[f32], image: &mut [f32]) {
    let Geometry { image: [height, width, channels], maps: [_, across, _], kernel, stride, padding, .. } = geometry;
    let (run, mut padded) = (kernel * channels, vec![0.0; (width + 2 * padding) * channels]);
    for (line, pixels) in (padding..padding + height).zip(image.chunks_exact_mut(width * channels)) {
        padded.fill(0.0);
        for tap in (line % stride..kernel.min(line + 1)).step_by(stride) {
            let positions = patches.chunks_exact(kernel * run).skip((line - tap) / stride * across).take(across);
            for (x, patch) in positions.enumerate() {
                // In fours, since a loop that is ready for long runs spends most of a short one deciding.
                let (sums, values) = (&mut padded[x * stride * channels..][..run], &patch[tap * run..][..run]);
                let ((sums, last_sums), (values, last_values)) = (sums.as_chunks_mut::<4>(), values.as_chunks::<4>());
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum = from_fn(|at| sum[at] + value[at]));
                last_sums.iter_mut().zip(last_values).for_each(|(sum, value)| *sum += value);
            }
        }
        pixels.copy_from_slice(&padded[padding * channels..][..width * channels]);
    }
}
