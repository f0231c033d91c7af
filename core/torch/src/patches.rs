//! A convolution's derivatives as one matrix product each, over the patches of an image.
//!
//! The CPU's convolution kernels fill their vector registers with channels, so on images of one or three channels they
//! run at a twentieth of their speed. This does not.

use tch::{Device, Kind, Tensor};

use crate::{Window, with_floats, with_floats_mut};

/// Layers with fewer input channels than this take the path here.
const THIN: i64 = 8;

/// Where a filter's positions lie in a batch of channels-last images.
pub struct Patches {
    /// N, H, W and C.
    images: [usize; 4],
    /// The positions down and across.
    positions: [usize; 2],
    kernel: usize,
    stride: usize,
    padding: usize,
}

impl Patches {
    /// The patches of `[N, C, H, W]` images under `filter`, if this path is the faster one.
    pub fn if_faster(window: Window, maps: &Tensor, images: &Tensor, filter: &Tensor) -> Option<Self> {
        let ((count, channels, height, width), (_, _, down, across)) = (images.size4().ok()?, maps.size4().ok()?);
        (channels < THIN && maps.device() == Device::Cpu && maps.kind() == Kind::Float).then(|| Self {
            images: [count, height, width, channels].map(|size| size as usize),
            positions: [down as usize, across as usize],
            kernel: filter.size()[2] as usize,
            stride: window.stride as usize,
            padding: window.padding as usize,
        })
    }

    /// The gradient with respect to the images.
    pub fn image_gradient(&self, maps: &Tensor, filter: &Tensor) -> Tensor {
        let mut images = Tensor::zeros(self.images.map(|size| size as i64), (Kind::Float, Device::Cpu));
        let patches = rows(maps).mm(&channels_last(filter).flatten(1, -1));
        with_floats(&patches, |patches| {
            with_floats_mut(&mut images, |images| {
                self.each_run(|image, patch, length| {
                    images[image..][..length]
                        .iter_mut()
                        .zip(&patches[patch..][..length])
                        .for_each(|(sum, x)| *sum += x);
                });
            });
        });
        images.permute([0, 3, 1, 2])
    }

    /// The gradient with respect to the filter.
    pub fn filter_gradient(&self, maps: &Tensor, images: &Tensor) -> Tensor {
        let (maps, kernel, channels) = (rows(maps), self.kernel as i64, self.images[3] as i64);
        let mut patches = Tensor::zeros([maps.size()[0], kernel * kernel * channels], (Kind::Float, Device::Cpu));
        with_floats(&channels_last(images), |images| {
            with_floats_mut(&mut patches, |patches| {
                self.each_run(|image, patch, length| {
                    patches[patch..][..length].copy_from_slice(&images[image..][..length])
                });
            });
        });
        maps.tr().mm(&patches).view([-1, kernel, kernel, channels]).permute([0, 3, 1, 2])
    }

    /// Visits each row of each patch, less its padding: where it starts in the images and in the patches, and its length.
    fn each_run(&self, mut visit: impl FnMut(usize, usize, usize)) {
        let Self { images: [count, height, width, channels], positions: [down, across], kernel, stride, padding } =
            *self;
        // The filter's taps that fall inside a side, at a position.
        let taps = |position: usize, side: usize| {
            padding.saturating_sub(position * stride)..kernel.min(side + padding - position * stride)
        };
        for (image, y) in (0..count).flat_map(|image| (0..down).map(move |y| (image, y))) {
            for row in taps(y, height) {
                let (line, first_patch) =
                    ((image * height + y * stride + row - padding) * width, (image * down + y) * across);
                for x in 0..across {
                    let columns = taps(x, width);
                    let in_patch = ((first_patch + x) * kernel + row) * kernel + columns.start;
                    visit(
                        (line + x * stride + columns.start - padding) * channels,
                        in_patch * channels,
                        columns.len() * channels,
                    );
                }
            }
        }
    }
}

fn channels_last(maps: &Tensor) -> Tensor {
    maps.permute([0, 2, 3, 1]).contiguous()
}

/// `[N, C, H, W]` maps as a row of channels for each position.
fn rows(maps: &Tensor) -> Tensor {
    channels_last(maps).flatten(0, 2)
}
