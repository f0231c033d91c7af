//! A researcher's own files, through the binary.

mod cache;
mod named;
mod training;

use ganzoo_tests::Sandbox;
use image::{Rgb, RgbImage};

/// A run that takes a moment, to follow a `data` line.
const BRIEF: &str = "train: {steps: 2}\nspeed: {threads: 1}\neval: {metrics: []}
generator: {type: mlp, latent: 2, hidden: [2]}\ncritic: {type: mlp, hidden: [2]}\nchains: {generator: 1}";

/// Saves a picture that differs with `index`.
fn save_image(sandbox: &Sandbox, name: &str, [width, height]: [u32; 2], index: u32) {
    sandbox.write(name, "");
    let pixel = |x: u32, y: u32| Rgb([(7 * x + index) as u8, (y * index) as u8, (index / 4) as u8]);
    RgbImage::from_fn(width, height, pixel).save(sandbox.path(name)).unwrap();
}
