//! Arithmetic on every weight, written once. A CPU runs it in one pass over memory, and a GPU as tensor operations.

mod lanes;
mod tensors;

use std::ops::{Add, Div, Mul, Sub};

use tch::Tensor;

/// What a [`Formula`] computes with.
pub trait Number:
    Clone
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// The square root.
    fn sqrt(self) -> Self;

    /// One over the square root.
    fn rsqrt(self) -> Self;

    /// `self + a × b`.
    fn add_product(self, a: Self, b: Self) -> Self;

    /// `self + share × (target - self)`.
    fn toward(self, target: Self, share: f64) -> Self;

    /// `self × self`.
    #[inline(always)]
    fn square(self) -> Self {
        self.clone() * self
    }
}

/// A rule that gives each element of some tensors its next value.
pub trait Formula<const STATE: usize, const INPUTS: usize>: Copy + Sync + 'static {
    /// The next state. Mark it `#[inline(always)]`, so that it is compiled for the processor's widest registers.
    fn next<N: Number>(self, state: [N; STATE], inputs: [N; INPUTS]) -> [N; STATE];

    /// Updates `state` in place. Its tensors are `[chains, P]`, and an input may also be `[chains, 1]` or a scalar.
    fn update(self, state: [&Tensor; STATE], inputs: [&Tensor; INPUTS]) {
        if lanes::can_update(&state, &inputs) {
            lanes::update(self, state, inputs);
        } else {
            tensors::update(self, state, inputs);
        }
    }
}
