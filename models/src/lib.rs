//! Generators and critics.

mod conv_ssl;
mod dcgan;
mod heads;
mod mlp;
mod pyramid;
mod resnet;

/// The slope of a leaky rectifier below 0.
const LEAK: f64 = 0.2;
