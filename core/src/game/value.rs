//! The numbers that a loss is written in.

use std::ops::{Add, Div, Mul, Neg, Sub};

use tch::Tensor;

/// A number for each sample, such as a score, or one for the batch, such as a mean.
///
/// `+`, `-`, `*` and `/` work between values, references to them, and `f64`.
#[derive(Debug)]
pub struct Value(Tensor);

macro_rules! elementwise {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> Self {
            Self(self.0.$name())
        }
    )*};
}

impl Value {
    /// Wraps a tensor with the [four axes](super) of a game.
    pub fn new(tensor: Tensor) -> Self {
        assert_eq!(tensor.dim(), 4, "a value has four axes, and this one has shape {:?}", tensor.size());
        Self(tensor)
    }

    /// The tensor underneath.
    pub fn tensor(&self) -> &Tensor {
        &self.0
    }

    /// Applies any elementwise tensor operation.
    pub fn map(&self, operation: impl FnOnce(&Tensor) -> Tensor) -> Self {
        Self::new(operation(&self.0))
    }

    /// The mean over the batch.
    pub fn mean(&self) -> Self {
        match self.0.size()[2..] {
            [1, 1] => self.clone(),
            _ => Self(self.0.mean_dim([2, 3].as_slice(), true, None)),
        }
    }

    /// The mean over all chains, on the host. A loss must not call this, since a graph cannot read values back.
    pub fn to_number(&self) -> f64 {
        self.0.mean(None).double_value(&[])
    }

    /// x².
    pub fn square(&self) -> Self {
        self * self
    }

    elementwise! {
        /// |x|.
        abs,
        /// The same number, as a constant that no gradient passes through.
        detach,
        /// eˣ.
        exp,
        /// ln x.
        log,
        /// max(x, 0).
        relu,
        /// 1 / (1 + e⁻ˣ).
        sigmoid,
        /// ln(1 + eˣ), without overflow.
        softplus,
        /// √x.
        sqrt,
        /// tanh x.
        tanh
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        Self(self.0.shallow_clone())
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        arithmetic!(@for $operator $method, Value);
        arithmetic!(@for $operator $method, &Value);
    )*};
    (@for $operator:ident $method:ident, $left:ty) => {
        arithmetic!(@one $operator $method, $left, Value, |a, b| (&a.0).$method(&b.0));
        arithmetic!(@one $operator $method, $left, &Value, |a, b| (&a.0).$method(&b.0));
        arithmetic!(@one $operator $method, $left, f64, |a, b| (&a.0).$method(b));
        arithmetic!(@one $operator $method, f64, $left, |a, b| a.$method(&b.0));
    };
    (@one $operator:ident $method:ident, $left:ty, $right:ty, |$a:ident, $b:ident| $body:expr) => {
        impl $operator<$right> for $left {
            type Output = Value;

            fn $method(self, $b: $right) -> Value {
                let $a = self;
                Value($body)
            }
        }
    };
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Neg for &Value {
    type Output = Value;

    fn neg(self) -> Value {
        Value(-&self.0)
    }
}

impl Neg for Value {
    type Output = Value;

    fn neg(self) -> Value {
        -&self
    }
}

/// A number that lasts from update to update. [`Setup::variable`](crate::objective::Setup::variable) makes one, and
/// [`Loss::then_set`](super::Loss::then_set) changes it.
#[derive(Debug)]
pub struct Variable(Value);

impl Variable {
    pub(crate) fn new(tensor: Tensor) -> Self {
        Self(Value::new(tensor))
    }

    /// Its value before this update.
    pub fn get(&self) -> Value {
        self.0.clone()
    }
}
