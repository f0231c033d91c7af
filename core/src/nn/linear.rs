//! The fully connected layer.

use tch::Tensor;

use super::weight::{Bias, Weight};
use super::{Init, Layout, Pass, from_maps, to_maps};

/// `x W + b`, with `W` stored as `[inputs, outputs]`.
pub struct Linear {
    weight: Weight,
    bias: Option<Bias>,
}

impl Linear {
    /// A layer with a bias, both uniform within ±1/√inputs.
    pub fn new(layout: &mut Layout, name: &str, inputs: i64, outputs: i64) -> Self {
        let init = Init::Uniform((inputs as f64).powf(-0.5));
        Self::with_init(layout, name, [inputs, outputs], init, Some(init))
    }

    /// A layer that starts as given, with a bias only if `bias` is set.
    pub fn with_init(layout: &mut Layout, name: &str, shape: [i64; 2], weight: Init, bias: Option<Init>) -> Self {
        Self {
            weight: Weight::new(layout, name, &shape, weight),
            bias: bias.map(|init| Bias::new(layout, name, &[1, shape[1]], init)),
        }
    }

    /// The same layer, with `W` and `b` multiplied by these gains in each pass.
    pub fn scaled(self, weight: f64, bias: f64) -> Self {
        Self { weight: self.weight.scaled(weight), bias: self.bias.map(|own| own.scaled(bias)) }
    }

    /// `W`, as the pass uses it.
    pub fn weight(&self, pass: &Pass) -> Tensor {
        self.weight.get(pass)
    }

    /// From `[N, inputs]` to `[N, outputs]`.
    pub fn forward(&self, pass: &Pass, x: &Tensor) -> Tensor {
        let bias = self.bias.as_ref().map(|bias| bias.get(pass));
        pass.affine(&pass.cast(x), &self.weight.get(pass), bias.as_ref())
    }

    /// The layer at each position of `[N, inputs, H, W]` maps, which is a 1 × 1 convolution, and then `activate`.
    pub fn at_each_pixel(&self, pass: &Pass, maps: &Tensor, activate: impl FnOnce(Tensor) -> Tensor) -> Tensor {
        let size = maps.size();
        let outputs = activate(self.forward(pass, &from_maps(maps).flatten(0, 2)));
        to_maps(&outputs.unflatten(0, [-1, size[2], size[3]]))
    }
}
