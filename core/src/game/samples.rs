//! The inputs of a critic.

use tch::Tensor;

use super::Value;

/// Samples, or a gradient with respect to them: the [four axes](super) of a game, then those of a sample.
#[derive(Debug)]
pub struct Samples {
    tensor: Tensor,
    classes: Option<Tensor>,
}

impl Samples {
    /// One batch, `[B, ...]`, with its one-hot classes, `[B, K]`.
    pub fn batch(samples: &Tensor, classes: Option<&Tensor>) -> Self {
        Self::lifted(samples, classes, &[1, 1, 1])
    }

    /// A batch from each generator, `[generators, B, ...]`, with its one-hot classes, `[generators, B, K]`.
    pub fn batches(samples: &Tensor, classes: Option<&Tensor>) -> Self {
        Self::lifted(samples, classes, &[1, 1])
    }

    fn lifted(samples: &Tensor, classes: Option<&Tensor>, leading: &[i64]) -> Self {
        let lift = |tensor: &Tensor| tensor.view(&[leading, &tensor.size()].concat()[..]);
        Self { tensor: lift(samples), classes: classes.map(lift) }
    }

    /// Moves the generators to the axis that means leave alone.
    pub(super) fn apart(self) -> Self {
        if self.axes()[2] == 1 {
            return self;
        }
        Self { tensor: self.tensor.transpose(1, 2), classes: self.classes.map(|classes| classes.transpose(1, 2)) }
    }

    /// The tensor underneath.
    pub fn tensor(&self) -> &Tensor {
        &self.tensor
    }

    /// Each sample's one-hot class, if it has one.
    pub fn classes(&self) -> Option<&Tensor> {
        self.classes.as_ref()
    }

    /// The lengths of the four leading axes.
    pub fn axes(&self) -> [i64; 4] {
        *self.tensor.size().first_chunk().expect("samples have more than four axes")
    }

    /// Applies any tensor operation that keeps the axes.
    pub fn map(&self, operation: impl FnOnce(&Tensor) -> Tensor) -> Self {
        Self { tensor: operation(&self.tensor), classes: self.classes.as_ref().map(Tensor::shallow_clone) }
    }

    /// `self + weight × (other - self)`, with one weight for each whole sample.
    pub fn mix(&self, other: &Samples, weight: &Value) -> Self {
        let mut shape = weight.tensor().size();
        shape.resize(self.tensor.dim(), 1);
        self.map(|tensor| tensor.lerp_tensor(&other.tensor, &weight.tensor().view(&shape[..])))
    }

    /// Each sample's Euclidean length. Its gradient at 0 is 0, where that of `squared_norm().sqrt()` is NaN.
    pub fn norm(&self) -> Value {
        Value::new(self.tensor.flatten(4, -1).norm_scalaropt_dim(2, [4], false))
    }

    /// Each sample's sum of squares.
    pub fn squared_norm(&self) -> Value {
        Value::new(self.tensor.flatten(4, -1).square().sum_dim_intlist(4, false, None))
    }
}

impl Clone for Samples {
    fn clone(&self) -> Self {
        self.map(Tensor::shallow_clone)
    }
}
