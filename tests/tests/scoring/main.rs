//! `ganzoo eval`, and the scoring of runs.

mod battery;
mod cache;
mod flags;
mod hub;
mod offline;
mod runs;
mod sets;
mod stacks;

use std::process::Command;

use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_tests::{Outcome, Sandbox};
use image::GrayImage;
use serde_json::Value;

/// A tiny run on the images in `real`.
const IMAGE_SPEC: &str = "
data: {type: images, path: real}
generator: {type: mlp, latent: 4, hidden: [16]}
critic: {type: mlp, hidden: [16]}
train: {steps: 4, batch: 8}
speed: {threads: 1}
eval: {every: 4, samples: 50, metrics: [fid, kid, is, coverage], features: {type: classifier, steps: 50}}
";

/// Writes 8 × 8 noisy images in two classes: `dark` around `level`, and `light` 100 above it.
fn write_images(sandbox: &Sandbox, folder: &str, each: i64, level: f64) {
    let random = stream(0, folder, Device::Cpu);
    for (class, level) in [("dark", level), ("light", level + 100.0)] {
        std::fs::create_dir_all(sandbox.path(&format!("{folder}/{class}"))).unwrap();
        for index in 0..each {
            let pixels = ganzoo_core::units::numbers(&(random.normal(&[64]) * 15.0 + level));
            let image = GrayImage::from_raw(8, 8, pixels.into_iter().map(|pixel| pixel as u8).collect()).unwrap();
            image.save(sandbox.path(&format!("{folder}/{class}/{index}.png"))).unwrap();
        }
    }
}

fn write_vectors(sandbox: &Sandbox, name: &str, shape: [i64; 2], shift: f64) {
    let vectors = stream(0, "vectors", Device::Cpu).normal(&shape) + shift;
    ganzoo_data::write_npy(&sandbox.path(name), &vectors).unwrap();
}

/// On one thread, since tests already run side by side.
fn eval_command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(&format!("eval {arguments}"));
    command.env("OMP_NUM_THREADS", "1");
    command
}

#[track_caller]
fn eval(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&Outcome::of(&mut eval_command(sandbox, &format!("{arguments} --json"))).ok()).unwrap()
}

#[track_caller]
fn number(scores: &Value, name: &str) -> f64 {
    scores[name].as_f64().unwrap_or_else(|| panic!("`{name}` is not a number in {scores}"))
}
