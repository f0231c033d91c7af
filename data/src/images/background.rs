//! The colour that transparent pixels are laid over.

use ganzoo_core::choices;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const WHITE: [u8; 3] = [255; 3];
/// A pixel within this many levels of the background cannot be told from it.
const ALIKE: u8 = 32;
/// A background serves if at most this share of the transparent images vanish on it.
const TOLERATED: f64 = 0.01;

choices! {
    /// A colour by name.
    pub enum Shade {
        /// 255.
        White,
        /// 0.
        Black,
        /// 128.
        Grey,
    }
}

/// A name, or red, green and blue from 0 to 255.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Background {
    Named(Shade),
    Rgb([u8; 3]),
}

impl Background {
    pub fn rgb(self) -> [u8; 3] {
        match self {
            Background::Named(Shade::White) => WHITE,
            Background::Named(Shade::Black) => [0; 3],
            Background::Named(Shade::Grey) => [128; 3],
            Background::Rgb(rgb) => rgb,
        }
    }
}

const CANDIDATES: [Shade; 3] = [Shade::White, Shade::Black, Shade::Grey];

/// For each candidate background, whether most of the image would vanish on it. An opaque image has no answer.
pub fn vanishes_on(pixels: &[u8], channels: usize) -> Option<[bool; 3]> {
    let each = || pixels.chunks_exact(channels).filter_map(<[u8]>::split_last);
    if channels % 2 == 1 || each().all(|(&alpha, _)| alpha == u8::MAX) {
        return None;
    }
    let visible = || each().filter(|(alpha, _)| **alpha > 127).map(|(_, values)| values);
    Some(CANDIDATES.map(|shade| {
        let level = Background::Named(shade).rgb()[0];
        2 * visible().filter(|values| values.iter().all(|value| value.abs_diff(level) < ALIKE)).count()
            > visible().count()
    }))
}

/// The first candidate that serves these transparent images, or else the one that loses the fewest.
pub fn choose(images: &[[bool; 3]]) -> Option<[u8; 3]> {
    let lost = |candidate: usize| images.iter().filter(|vanishes| vanishes[candidate]).count();
    let best = (0..CANDIDATES.len()).min_by_key(|&it| lost(it).max((TOLERATED * images.len() as f64) as usize));
    best.filter(|_| !images.is_empty()).map(|candidate| Background::Named(CANDIDATES[candidate]).rgb())
}

/// Lays pixels whose last channel is alpha over `ground`, which has a level for each of the others.
pub fn lay_over(pixels: &[u8], ground: &[u8]) -> Vec<u8> {
    let mut opaque = Vec::with_capacity(pixels.len());
    for (&alpha, values) in pixels.chunks_exact(ground.len() + 1).filter_map(<[u8]>::split_last) {
        let mix = |(&value, &under): (&u8, &u8)| {
            u32::from(value) * u32::from(alpha) + u32::from(under) * u32::from(255 - alpha)
        };
        opaque.extend(values.iter().zip(ground).map(|pair| ((mix(pair) + 127) / 255) as u8));
    }
    opaque
}
