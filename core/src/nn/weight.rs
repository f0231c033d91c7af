//! The weight of a linear layer or a convolution, with its optional spectral norm, and the bias.

use tch::Tensor;

use super::{Buffer, Init, Layout, Param, Pass};

/// A tensor that is a matrix whose rows are its first axis.
pub(super) struct Weight {
    param: Param,
    shape: Vec<i64>,
    gain: f64,
    /// The running estimate of the first left singular vector.
    singular: Option<Buffer>,
}

impl Weight {
    pub fn new(layout: &mut Layout, name: &str, shape: &[i64], init: Init) -> Self {
        let param = layout.param(&format!("{name}.weight"), shape, init);
        let singular =
            layout.spectral.then(|| layout.buffer(&format!("{name}.singular"), &[1, shape[0]], Init::Normal(1.0)));
        Self { param, shape: shape.into(), gain: 1.0, singular }
    }

    pub fn scaled(self, gain: f64) -> Self {
        Self { gain, ..self }
    }

    pub fn rows(&self) -> i64 {
        self.shape[0]
    }

    pub fn get(&self, pass: &Pass) -> Tensor {
        let weight = pass.param(self.param);
        let Some(singular) = self.singular else { return times(pass, weight, self.gain) };
        let matrix = weight.flatten(1 - self.shape.len() as i64, -1);
        let fixed = matrix.detach();
        // One power iteration from the stored vector.
        let right = unit(pass.buffer(singular).matmul(&fixed));
        let left = unit(right.matmul(&fixed.transpose(-1, -2)));
        if pass.mode.tracking.is_some() {
            pass.buffer(singular).shallow_clone().copy_(&left);
        }
        let largest = left.matmul(&matrix).matmul(&right.transpose(-1, -2));
        times(pass, &(matrix / largest).view_as(weight), self.gain)
    }
}

pub(super) struct Bias {
    param: Param,
    gain: f64,
}

impl Bias {
    pub fn new(layout: &mut Layout, name: &str, shape: &[i64], init: Init) -> Self {
        Self { param: layout.param(&format!("{name}.bias"), shape, init), gain: 1.0 }
    }

    pub fn scaled(self, gain: f64) -> Self {
        Self { gain, ..self }
    }

    pub fn get(&self, pass: &Pass) -> Tensor {
        times(pass, pass.param(self.param), self.gain)
    }
}

fn times(pass: &Pass, values: &Tensor, gain: f64) -> Tensor {
    if gain == 1.0 { pass.cast(values) } else { pass.cast(&(values * gain)) }
}

fn unit(row: Tensor) -> Tensor {
    let length = row.norm_scalaropt_dim(2, [-1], true).clamp_min(1e-12);
    row / length
}
