//! A filter that is never trained, so that Winograd's transform of it is made once.

use std::sync::{Arc, Mutex, PoisonError};

use tch::Tensor;

use super::winograd::{self, Convolution};
use super::{Geometry, Window, channels_last};
use crate::with_derivative;

/// A window with its filter, `[out, in, k, k]`. A clone shares them.
#[derive(Clone)]
pub struct FrozenFilter {
    window: Window,
    // Autograd may call a derivative on another thread.
    tensors: Arc<Mutex<Tensors>>,
}

struct Tensors {
    filter: Tensor,
    /// The filter's points, laid out for the convolution and for its transpose.
    points: [Option<Tensor>; 2],
}

impl FrozenFilter {
    /// `filter` must never change.
    pub fn new(window: Window, filter: Tensor) -> Self {
        Self { window, tensors: Arc::new(Mutex::new(Tensors { filter, points: [None, None] })) }
    }

    /// As [`Window::convolve`].
    pub fn convolve(&self, images: &Tensor) -> Tensor {
        let filter = self.tensors.lock().unwrap_or_else(PoisonError::into_inner).filter.to_kind(images.kind());
        let geometry = self.window.geometry(images, &filter).map(|it| Geometry { is_frozen: true, ..it });
        match geometry.and_then(winograd::if_faster) {
            Some(winograd) => self.apply(winograd.into(), images, false),
            None => self.window.convolve(images, &filter),
        }
    }

    /// The convolution or its transpose, each of which is the other's derivative.
    fn apply(&self, winograd: Arc<dyn Convolution>, input: &Tensor, is_transposed: bool) -> Tensor {
        let (own, kept) = (self.clone(), winograd.clone());
        let kernel = if is_transposed { Convolution::image_gradient } else { Convolution::convolve };
        with_derivative(
            [input],
            || channels_last([input], |[input]| kernel(&*winograd, input, &self.points(&*winograd, is_transposed))),
            move |_, gradient, _| [Some(own.apply(kept.clone(), gradient, !is_transposed))],
        )
    }

    fn points(&self, winograd: &dyn Convolution, is_transposed: bool) -> Tensor {
        let Tensors { filter, points } = &mut *self.tensors.lock().unwrap_or_else(PoisonError::into_inner);
        let make = || {
            let points = winograd.points(&filter.permute([0, 2, 3, 1]).contiguous());
            if is_transposed { points } else { points.transpose(1, 2).contiguous().transpose(1, 2) }
        };
        points[usize::from(is_transposed)].get_or_insert_with(make).shallow_clone()
    }
}
