//! Generators and critics.

mod conv_ssl;
mod dcgan;
mod heads;
mod low_pass;
mod mlp;
mod projected;
mod pyramid;
mod r3gan;
mod resnet;
mod stylegan2;

use ganzoo_core::nn::leaky_relu;
use ganzoo_core::tch::Tensor;

/// The slope of a leaky rectifier below 0.
const LEAK: f64 = 0.2;
/// The kernel, stride and padding of a convolution that halves a map, and of one that keeps its size.
const HALVING: [i64; 3] = [4, 2, 1];
const KEEPING: [i64; 3] = [3, 1, 1];

fn leaky(x: Tensor) -> Tensor {
    leaky_relu(x, LEAK)
}
