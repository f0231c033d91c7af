//! Convolutions.

use ganzoo_torch::Window;
use tch::Tensor;

use super::interleaving::{Interleaving, regroup, side_by_side};
use super::weight::{Bias, Weight};
use super::{Init, Layout, Pass, from_maps, to_maps};

/// A square convolution, with its filter stored as `[outputs, k, k, inputs]`.
pub struct Conv {
    weight: Weight,
    bias: Option<Bias>,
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
        Self::new(layout, name, channels, geometry, init).with_bias(layout, name)
    }

    /// The same layer, with a bias that starts at 0.
    pub fn with_bias(self, layout: &mut Layout, name: &str) -> Self {
        Self { bias: Some(Bias::new(layout, name, &[self.weight.rows(), 1, 1], Init::Constant(0.0))), ..self }
    }

    /// The same layer on `groups` times its inputs. Each group of inputs has its own share of the outputs.
    pub fn grouped(self, groups: i64) -> Self {
        Self { window: self.window.grouped(groups), ..self }
    }

    /// The same layer, with its filter and its bias multiplied by these gains in each pass.
    pub fn scaled(self, weight: f64, bias: f64) -> Self {
        Self { weight: self.weight.scaled(weight), bias: self.bias.map(|own| own.scaled(bias)), ..self }
    }

    /// The filter, as the pass uses it.
    pub fn weight(&self, pass: &Pass) -> Tensor {
        self.weight.get(pass)
    }

    /// From `inputs` channels to `outputs`.
    pub fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let mut output = self.slide(pass, maps, Window::convolve);
        let Some(bias) = self.bias.as_ref().map(|bias| bias.get(pass)) else { return output };
        match pass.interleaving {
            Some(Interleaving { chains, .. }) => (output.unflatten(0, [-1, chains]) + bias).flatten(0, 1),
            None => output.g_add_(&bias),
        }
    }

    /// The transposed convolution: from `outputs` channels back to `inputs`, at this height and width, with no bias.
    pub fn transposed(&self, pass: &Pass, maps: &Tensor, size: [i64; 2]) -> Tensor {
        self.slide(pass, maps, |window, maps, filter| window.transpose(maps, filter, size))
    }

    /// As [`Conv::transposed`], of maps whose every pixel is first repeated 2 × 2. The layer has a stride of 2.
    pub fn transposed_after_repeating(&self, pass: &Pass, maps: &Tensor, size: [i64; 2]) -> Tensor {
        self.slide(pass, maps, |window, maps, filter| {
            // Summing the taps that read the same pixel saves more than half of the products.
            let widen = |filter: Tensor, axis: i64| {
                let blank = filter.narrow(axis, 0, 1).zeros_like();
                Tensor::cat(&[&filter, &blank], axis) + Tensor::cat(&[&blank, &filter], axis)
            };
            let widened = match pass.interleaving {
                None => to_maps(&[1, 2].into_iter().fold(from_maps(filter), widen)),
                Some(_) => [2, 3].into_iter().fold(filter.shallow_clone(), widen),
            };
            window.transpose(maps, &widened, size)
        })
    }

    /// Calls `operation` with the maps and the filter of the pass's chains.
    fn slide(&self, pass: &Pass, maps: &Tensor, operation: impl FnOnce(Window, &Tensor, &Tensor) -> Tensor) -> Tensor {
        let (maps, weight) = (pass.cast(maps), self.weight.get(pass));
        let Some(Interleaving { chains, .. }) = pass.interleaving else {
            return operation(self.window, &maps, &to_maps(&weight));
        };
        let filters = weight.movedim(-1, -3).contiguous().flatten(0, -4);
        side_by_side(&maps, chains, |maps| {
            operation(self.window.side_by_side(chains), maps, &regroup(&filters, filters.size()[0]))
        })
    }
}
