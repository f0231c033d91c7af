//! Convolutions.

use ganzoo_torch::Window;
use tch::Tensor;

use super::interleaving::{Interleaving, regroup, side_by_side};
use super::weight::Weight;
use super::{Init, Layout, Param, Pass, to_maps};

/// A square convolution, with its filter stored as `[outputs, k, k, inputs]`.
pub struct Conv {
    weight: Weight,
    bias: Option<Param>,
    window: Window,
}

impl Conv {
    /// A layer with no bias, from `[inputs, outputs]` channels and `[kernel, stride, padding]`.
    pub fn new(layout: &mut Layout, name: &str, channels: [i64; 2], geometry: [i64; 3], init: Init) -> Self {
        let ([inputs, outputs], [kernel, stride, padding]) = (channels, geometry);
        let weight = Weight::new(layout, name, &[outputs, kernel, kernel, inputs], init);
        Self { weight, bias: None, window: Window::new(stride, padding) }
    }

    /// A layer with a bias that starts at 0, and weights that keep the variance after a rectifier.
    pub fn biased(layout: &mut Layout, name: &str, channels: [i64; 2], geometry: [i64; 3]) -> Self {
        let init = Init::Normal((2.0 / (channels[0] * geometry[0] * geometry[0]) as f64).sqrt());
        let conv = Self::new(layout, name, channels, geometry, init);
        let bias = layout.param(&format!("{name}.bias"), &[channels[1], 1, 1], Init::Constant(0.0));
        Self { bias: Some(bias), ..conv }
    }

    /// From `inputs` channels to `outputs`.
    pub fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let mut output = self.slide(pass, maps, Window::convolve);
        let Some(bias) = self.bias.map(|bias| pass.cast(pass.param(bias))) else { return output };
        match pass.interleaving {
            Some(Interleaving { chains, .. }) => (output.unflatten(0, [-1, chains]) + bias).flatten(0, 1),
            None => output.g_add_(&bias),
        }
    }

    /// The transposed convolution: from `outputs` channels back to `inputs`, at this height and width, with no bias.
    pub fn transposed(&self, pass: &Pass, maps: &Tensor, size: [i64; 2]) -> Tensor {
        self.slide(pass, maps, |window, maps, filter| window.transpose(maps, filter, size))
    }

    /// Calls `operation` with the maps and the filter of the pass's chains.
    fn slide(&self, pass: &Pass, maps: &Tensor, operation: impl FnOnce(Window, &Tensor, &Tensor) -> Tensor) -> Tensor {
        let (maps, weight) = (pass.cast(maps), self.weight.get(pass));
        let Some(Interleaving { chains, .. }) = pass.interleaving else {
            return operation(self.window, &maps, &to_maps(&weight));
        };
        let filters = weight.movedim(-1, -3).contiguous().flatten(0, -4);
        side_by_side(&maps, chains, |maps| {
            operation(self.window.grouped(chains), maps, &regroup(&filters, filters.size()[0]))
        })
    }
}
