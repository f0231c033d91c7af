//! Gaussian noise in bulk. A sampler draws one number for every weight at every step, which at a scalar generator's
//! speed costs as much as the gradient.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, PI};
use std::sync::Mutex;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::kernel::{in_parallel, vectorised};

const LANES: usize = 32;

/// Numbers from one seed, which is what threads share the work by.
const BLOCK: usize = 1 << 15;

/// Fills `values` with unit Gaussians. The numbers are the same on every processor, with any number of threads.
pub fn fill(values: &mut [f32], engine: &mut Xoshiro256PlusPlus) {
    let seed = |block| Mutex::new((block, from_fn(|_| from_fn(|_| engine.random()))));
    let blocks: Vec<Mutex<(&mut [f32], _)>> = values.chunks_mut(BLOCK).map(seed).collect();
    in_parallel(blocks.len(), |turns| {
        for block in &blocks[turns] {
            let (values, state) = &mut *block.lock().expect("drawing does not panic");
            vectorised(
                #[inline(always)]
                || box_muller(values, *state),
            );
        }
    });
}

/// Branch-free, so that the compiler puts the lanes in vector registers.
#[inline(always)]
fn box_muller(values: &mut [f32], mut state: [[u32; LANES]; 4]) {
    for chunk in values.chunks_mut(2 * LANES) {
        let (radial, angular) = (next(&mut state), next(&mut state));
        let mut pairs = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            let radius = (-2.0 * ln(((radial[lane] >> 1) as i32 | 1) as f32 / 2_147_483_648.0)).sqrt();
            // Half a turn, and one more bit for the other half.
            let angle = (angular[lane] as i32 >> 8) as f32 * (PI / 16_777_216.0);
            let side = f32::from_bits(radius.to_bits() ^ (angular[lane] << 24 & 1 << 31));
            let square = angle * angle;
            pairs[0][lane] = radius * angle * taylor(square, [6.0, 20.0, 42.0, 72.0, 110.0]);
            pairs[1][lane] = side * taylor(square, [2.0, 12.0, 30.0, 56.0, 90.0]);
        }
        chunk.copy_from_slice(&pairs.as_flattened()[..chunk.len()]);
    }
}

/// One step of xoshiro128+ in every lane.
#[inline(always)]
fn next([a, b, c, d]: &mut [[u32; LANES]; 4]) -> [u32; LANES] {
    let mut bits = [0; LANES];
    for lane in 0..LANES {
        bits[lane] = a[lane].wrapping_add(d[lane]);
        let (ca, db) = (c[lane] ^ a[lane], d[lane] ^ b[lane]);
        (a[lane], b[lane], c[lane], d[lane]) = (a[lane] ^ db, b[lane] ^ ca, ca ^ b[lane] << 9, db.rotate_left(11));
    }
    bits
}

/// The series of cos x, or of sin x / x, from x² and the ratios of its factorials.
#[inline(always)]
fn taylor(square: f32, ratios: [f32; 5]) -> f32 {
    ratios.iter().rev().fold(1.0, |rest, ratio| 1.0 - square * (1.0 / ratio) * rest)
}

/// The logarithm of a number in (0, 1].
#[inline(always)]
fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent as f32 * LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))))
}
