//! The weight of a linear layer or a convolution, with its optional spectral norm.

use tch::Tensor;

use super::{Buffer, Init, Layout, Param, Pass};

/// A tensor that is a matrix whose rows are its first axis.
pub(super) struct Weight {
    param: Param,
    rank: i64,
    /// The running estimate of the first left singular vector.
    singular: Option<Buffer>,
}

impl Weight {
    pub fn new(layout: &mut Layout, name: &str, shape: &[i64], init: Init) -> Self {
        let param = layout.param(&format!("{name}.weight"), shape, init);
        let singular =
            layout.spectral.then(|| layout.buffer(&format!("{name}.singular"), &[1, shape[0]], Init::Normal(1.0)));
        Self { param, rank: shape.len() as i64, singular }
    }

    pub fn get(&self, pass: &Pass) -> Tensor {
        let weight = pass.param(self.param);
        let Some(singular) = self.singular else { return pass.cast(weight) };
        let matrix = weight.flatten(1 - self.rank, -1);
        let fixed = matrix.detach();
        // One power iteration from the stored vector.
        let right = unit(pass.buffer(singular).matmul(&fixed));
        let left = unit(right.matmul(&fixed.transpose(-1, -2)));
        if pass.mode.tracking.is_some() {
            pass.buffer(singular).shallow_clone().copy_(&left);
        }
        let largest = left.matmul(&matrix).matmul(&right.transpose(-1, -2));
        pass.cast(&(matrix / largest).view_as(weight))
    }
}

fn unit(row: Tensor) -> Tensor {
    let length = row.norm_scalaropt_dim(2, [-1], true).clamp_min(1e-12);
    row / length
}
