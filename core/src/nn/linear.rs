//! The fully connected layer.

use tch::Tensor;

use super::weight::Weight;
use super::{Init, Layout, Param, Pass};

/// `x W + b`, with `W` stored as `[inputs, outputs]`.
pub struct Linear {
    weight: Weight,
    bias: Option<Param>,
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
            bias: bias.map(|init| layout.param(&format!("{name}.bias"), &[1, shape[1]], init)),
        }
    }

    /// `W`, as the pass uses it.
    pub fn weight(&self, pass: &Pass) -> Tensor {
        self.weight.get(pass)
    }

    /// From `[N, inputs]` to `[N, outputs]`.
    pub fn forward(&self, pass: &Pass, x: &Tensor) -> Tensor {
        let bias = self.bias.map(|bias| pass.cast(pass.param(bias)));
        pass.affine(&pass.cast(x), &self.weight.get(pass), bias.as_ref())
    }
}
