//! The inputs of a critic.

use std::ops::Sub;

use tch::{Kind, Tensor};

use super::Value;

/// Samples, or any other array for each sample, such as its features or a gradient: the [four axes](super) of a game, then those of a sample.
#[derive(Debug)]
pub struct Samples {
    tensor: Tensor,
    classes: Option<Tensor>,
}

impl Samples {
    /// Wraps a tensor that starts with the four axes.
    pub fn new(tensor: Tensor) -> Self {
        assert!(tensor.dim() > 4, "samples have more than four axes, and these have shape {:?}", tensor.size());
        Self { tensor, classes: None }
    }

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
        self.rearrange(|tensor| tensor.transpose(1, 2))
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

    /// Applies an operation on the four axes to the samples and to their classes alike.
    pub fn rearrange(&self, operation: impl Fn(&Tensor) -> Tensor) -> Self {
        Self { tensor: operation(&self.tensor), classes: self.classes.as_ref().map(&operation) }
    }

    /// The mean over the batch.
    pub fn mean(&self) -> Self {
        Self::new(self.tensor.mean_dim([2, 3].as_slice(), true, Kind::Float))
    }

    /// Each sample's inner product with its counterpart in `other`.
    pub fn dot(&self, other: &Samples) -> Value {
        Value::new((&self.tensor * &other.tensor).flatten(4, -1).sum_dim_intlist(4, false, None))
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

impl Sub for &Samples {
    type Output = Samples;

    fn sub(self, other: &Samples) -> Samples {
        Samples::new(&self.tensor - &other.tensor)
    }
}

/// Class indices as f32 one-hot rows.
pub fn one_hot(labels: &Tensor, classes: i64) -> Tensor {
    // libtorch's own reads the labels back to check them, which a graph cannot.
    labels.unsqueeze(-1).eq_tensor(&Tensor::arange(classes, (Kind::Int64, labels.device()))).to_kind(Kind::Float)
}
