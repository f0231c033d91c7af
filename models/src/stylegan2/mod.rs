//! StyleGAN2's networks.
//!
//! Their learning rate is equalised: weights are stored with a spread of 1, and scaled in each pass.

mod critic;
mod generator;
mod modulated;

use std::f64::consts::SQRT_2;

use ganzoo_core::nn::{Init, Layout, Linear};

const UNIT: Init = Init::Normal(1.0);
/// What follows a leaky rectifier is multiplied by this. The rectifier commutes with it, so it joins the weights' gain.
const RECTIFIED: f64 = SQRT_2;

/// A linear layer whose output is multiplied by `gain`, with a bias that starts at `bias`.
fn dense(layout: &mut Layout, name: &str, shape: [i64; 2], gain: f64, bias: Option<f64>) -> Linear {
    Linear::with_init(layout, name, shape, UNIT, bias.map(Init::Constant)).scaled(gain / (shape[0] as f64).sqrt(), gain)
}
