//! Convolutions whose derivatives are ordinary convolutions, so that a gradient penalty runs on the fast kernels.

use tch::Tensor;

use crate::patches::Patches;
use crate::{ffi, with_derivative};

/// How a square filter slides over an image. Images are `[N, C, H, W]` and filters `[out, in, k, k]`.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Pixels between two positions.
    pub stride: i64,
    /// Zeros added on each side.
    pub padding: i64,
}

impl Window {
    /// The convolution of `images` with `filter`.
    pub fn convolve(self, images: &Tensor, filter: &Tensor) -> Tensor {
        with_derivative(
            [images, filter],
            || images.conv2d(filter, None::<Tensor>, [self.stride; 2], [self.padding; 2], [1; 2], 1),
            move |[images, filter], gradient, wanted| {
                let size = images.size();
                [
                    wanted[0].then(|| self.transpose(gradient, filter, [size[2], size[3]])),
                    wanted[1].then(|| self.backward(gradient, images, filter, true)),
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
                1,
                [1; 2],
            );
        }
        let forward = || {
            // Only its shape and channels-last layout are read.
            let shape = [maps.size()[0], height, width, filter.size()[1]];
            let images = Tensor::empty(shape, (maps.kind(), maps.device())).permute([0, 3, 1, 2]);
            self.backward(maps, &images, filter, false)
        };
        with_derivative([maps, filter], forward, move |[maps, filter], gradient, wanted| {
            [
                wanted[0].then(|| self.convolve(gradient, filter)),
                wanted[1].then(|| self.backward(maps, gradient, filter, true)),
            ]
        })
    }

    fn backward(self, gradient: &Tensor, images: &Tensor, filter: &Tensor, of_filter: bool) -> Tensor {
        if let Some(patches) = Patches::if_faster(self, gradient, images, filter) {
            let _guard = tch::no_grad_guard();
            return if of_filter {
                patches.filter_gradient(gradient, images)
            } else {
                patches.image_gradient(gradient, filter)
            };
        }
        let mut result = Tensor::new();
        let [gradient, images, filter] = [gradient, images, filter].map(Tensor::as_ptr);
        let Self { stride, padding } = self;
        // SAFETY: all four tensors are live.
        ffi::check(unsafe {
            ffi::gz_convolution_backward(gradient, images, filter, stride, padding, of_filter, result.as_mut_ptr())
        });
        result
    }
}
