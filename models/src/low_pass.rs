//! Resampling of feature maps through the filter (1, 3, 3, 1), with zeros beyond their edge.

use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;
use ganzoo_core::torch::Window;

/// The same maps, smoothed, and one pixel larger.
pub fn blur(maps: &Tensor) -> Tensor {
    window(maps, 1, 2).convolve(maps, &filter(maps, 1.0))
}

/// Half the size, rounded down.
pub fn halve(maps: &Tensor) -> Tensor {
    window(maps, 2, 1).convolve(maps, &filter(maps, 1.0))
}

/// Maps of `size`, which halves to theirs, with a `margin` of 0 or 1 pixel on each side.
pub fn double(maps: &Tensor, size: [i64; 2], margin: i64) -> Tensor {
    window(maps, 2, 1 - margin).transpose(maps, &filter(maps, 4.0), size.map(|side| side + 2 * margin))
}

fn window(maps: &Tensor, stride: i64, padding: i64) -> Window {
    Window::new(stride, padding).grouped(maps.size()[1])
}

/// One for each channel, with taps that sum to `gain`. It is computed, since a graph cannot copy numbers from the host.
fn filter(maps: &Tensor, gain: f64) -> Tensor {
    let taps: Tensor = 4.0 - (Tensor::arange(4, (Kind::Float, maps.device())) * 2.0 - 3.0).abs();
    (taps.outer(&taps) * (gain / 64.0)).to_kind(maps.kind()).expand([maps.size()[1], 1, 4, 4], false).contiguous()
}
