//! Convolutions whose derivatives are ordinary convolutions, so that a gradient penalty runs on the fast kernels.

mod frozen;
mod patches;
mod tiles;
mod winograd;

use tch::{Device, Kind, Tensor};

pub use self::frozen::FrozenFilter;
use crate::ffi;
use crate::with_derivative;

/// The sizes of one convolution.
#[derive(Clone, Copy)]
struct Geometry {
    count: usize,
    /// The height, width and channels of an input.
    image: [usize; 3],
    /// Those of an output.
    maps: [usize; 3],
    kernel: usize,
    stride: usize,
    padding: usize,
    groups: usize,
    /// Whether what follows from the filter is kept from call to call.
    is_frozen: bool,
}

/// How a square filter slides over an image. Images are `[N, C, H, W]` and filters `[out, in, k, k]`.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Pixels between two positions.
    pub stride: i64,
    /// Zeros added on each side.
    pub padding: i64,
    /// The channels fall in so many groups, each with its own filters.
    groups: i64,
    /// Whether the channels lie first in memory. Otherwise they lie last.
    channels_first: bool,
}

impl Window {
    /// A window over one network's channels.
    pub fn new(stride: i64, padding: i64) -> Self {
        Self { stride, padding, groups: 1, channels_first: false }
    }

    /// The same window, in which each output sees only one of so many groups of the inputs.
    pub fn grouped(self, groups: i64) -> Self {
        Self { groups, ..self }
    }

    /// The same window on a GPU, for contiguous images and filters of so many networks side by side.
    pub fn side_by_side(self, networks: i64) -> Self {
        Self { groups: self.groups * networks, channels_first: true, ..self }
    }

    /// The convolution of `images` with `filter`.
    pub fn convolve(self, images: &Tensor, filter: &Tensor) -> Tensor {
        with_derivative(
            [images, filter],
            || match self.geometry(images, filter).and_then(winograd::if_faster) {
                Some(winograd) => channels_last([images, filter], |[images, filter]| {
                    winograd.convolve(images, &winograd.points(filter))
                }),
                None => images.conv2d(filter, None::<Tensor>, [self.stride; 2], [self.padding; 2], [1; 2], self.groups),
            },
            move |[images, filter], gradient, wanted| {
                let size = images.size();
                [
                    wanted[0].then(|| self.transpose(gradient, filter, [size[2], size[3]])),
                    wanted[1].then(|| self.filter_gradient(gradient, images, filter)),
                ]
            },
        )
    }

    /// The transpose of [`Window::convolve`], which takes `maps` back to images of this height and width.
    pub fn transpose(self, maps: &Tensor, filter: &Tensor, [height, width]: [i64; 2]) -> Tensor {
        if ffi::gz_is_tracing() {
            // This form leaves the batch size out of a TorchScript trace.
            let kernel = filter.size()[2];
            let spare = [height, width].map(|side| (side + 2 * self.padding - kernel) % self.stride);
            return maps.conv_transpose2d(
                filter,
                None::<Tensor>,
                [self.stride; 2],
                [self.padding; 2],
                spare,
                self.groups,
                [1; 2],
            );
        }
        let forward = || {
            // Only its shape and layout are read.
            let (count, channels) = (maps.size()[0], self.groups * filter.size()[1]);
            let empty = |shape: [i64; 4]| Tensor::empty(shape, (maps.kind(), maps.device()));
            let images = match self.channels_first {
                true => empty([count, channels, height, width]),
                false => empty([count, height, width, channels]).permute([0, 3, 1, 2]),
            };
            self.backward(maps, &images, filter, false)
        };
        with_derivative([maps, filter], forward, move |[maps, filter], gradient, wanted| {
            [
                wanted[0].then(|| self.convolve(gradient, filter)),
                wanted[1].then(|| self.filter_gradient(maps, gradient, filter)),
            ]
        })
    }

    /// The gradient of a filter like `filter`, where the convolution of `images` has the gradient `maps`.
    fn filter_gradient(self, maps: &Tensor, images: &Tensor, filter: &Tensor) -> Tensor {
        let forward = || self.backward(maps, images, filter, true);
        with_derivative([maps, images], forward, move |[maps, images], gradient, wanted| {
            let size = images.size();
            [
                wanted[0].then(|| self.convolve(images, gradient)),
                wanted[1].then(|| self.transpose(maps, gradient, [size[2], size[3]])),
            ]
        })
    }

    fn backward(self, gradient: &Tensor, images: &Tensor, filter: &Tensor, of_filter: bool) -> Tensor {
        let geometry = self.geometry(images, filter);
        if let Some(winograd) = geometry.and_then(winograd::if_faster) {
            return match of_filter {
                true => channels_last([gradient, images], |[maps, images]| winograd.filter_gradient(maps, images)),
                false => channels_last([gradient, filter], |[maps, filter]| {
                    winograd.image_gradient(maps, &winograd.points(filter))
                }),
            };
        }
        if let Some(geometry) = geometry.filter(|&geometry| !of_filter && patches::is_faster(geometry)) {
            return channels_last([gradient, filter], |[maps, filter]| patches::image_gradient(geometry, maps, filter));
        }
        let mut result = Tensor::new();
        let [gradient, images, filter] = [gradient, images, filter].map(Tensor::as_ptr);
        let (stride, padding, groups) = (self.stride, self.padding, self.groups);
        // SAFETY: all four tensors are live.
        ffi::check(unsafe {
            ffi::gz_convolution_backward(
                gradient,
                images,
                filter,
                stride,
                padding,
                groups,
                of_filter,
                result.as_mut_ptr(),
            )
        });
        result
    }

    /// The sizes, if the kernels here can take these tensors. Sizes alone choose a kernel, so that a run repeats exactly.
    fn geometry(self, images: &Tensor, filter: &Tensor) -> Option<Geometry> {
        if images.device() != Device::Cpu || images.kind() != Kind::Float || ffi::gz_is_tracing() {
            return None;
        }
        let sizes = |tensor: &Tensor| <[i64; 4]>::try_from(tensor.size()).ok().map(|it| it.map(|size| size as usize));
        let ([count, channels, height, width], [outputs, inputs, kernel, _]) = (sizes(images)?, sizes(filter)?);
        let [stride, padding, groups] = [self.stride, self.padding, self.groups].map(|it| it as usize);
        let positions = |side: usize| Some((side + 2 * padding).checked_sub(kernel)? / stride + 1);
        let (image, maps) = ([height, width, channels], [positions(height)?, positions(width)?, outputs]);
        let fits = inputs * groups == channels && images.numel() > 0 && !self.channels_first;
        fits.then_some(Geometry { count, image, maps, kernel, stride, padding, groups, is_frozen: false })
    }
}

/// Calls a kernel that keeps its channels last on `[N, C, H, W]` tensors, outside autograd.
fn channels_last<const N: usize>(inputs: [&Tensor; N], call: impl FnOnce(&[Tensor; N]) -> Tensor) -> Tensor {
    let _guard = tch::no_grad_guard();
    call(&inputs.map(|input| input.permute([0, 2, 3, 1]).contiguous())).permute([0, 3, 1, 2])
}
