//! The one rule that chooses which values of a set of images become black and white.

use ganzoo_core::data::Dataset;
use ganzoo_core::prelude::*;

/// What floats, bytes and the counts of 10 to 16-bit sensors usually span.
const USUAL: [[f64; 2]; 8] = [
    [0.0, 1.0],
    [-1.0, 1.0],
    [0.0, 255.0],
    [0.0, 1023.0],
    [0.0, 4095.0],
    [0.0, 16_383.0],
    [0.0, 65_535.0],
    [-32_768.0, 32_767.0],
];
/// How far values may overshoot a range, as a share of its width. Resampling makes them.
const OVERSHOOT: f64 = 0.05;
/// The share of the values at each end that may be outliers, and how many times the others' span away they must be.
const TAIL: f64 = 0.005;
const FAR: f64 = 3.0;
/// A set that spans fewer grey levels is nearly constant.
const LEAST_CONTRAST: i64 = 8;
const CHECKED_IMAGES: i64 = 1000;

/// The range of a set that these `values` are drawn from: the `inherited` one if they lie within it, or else a usual
/// one that they fill at least half of, or else their own. Hot pixels are passed over.
pub fn choose(mut values: Vec<f32>, inherited: Option<[f64; 2]>) -> Option<[f64; 2]> {
    values.retain(|value| value.is_finite());
    values.sort_by(f32::total_cmp);
    let tail = (TAIL * values.len() as f64) as usize;
    let (first, last) = (*values.get(tail)?, values[values.len() - 1 - tail]);
    if last > first {
        let reach = FAR as f32 * (last - first);
        values.retain(|value| (first - reach..=last + reach).contains(value));
    }
    let (low, high) = (f64::from(values[0]), f64::from(values[values.len() - 1]));

    let holds = |[from, to]: &[f64; 2]| low >= from - OVERSHOOT * (to - from) && high <= to + OVERSHOOT * (to - from);
    let is_filled = |[from, to]: &[f64; 2]| high - low >= (to - from) / 2.0 || low == high;
    let usual = || USUAL.into_iter().find(|range| holds(range) && is_filled(range));
    Some(inherited.filter(holds).or_else(usual).unwrap_or([low, high.max(low.next_up())]))
}

pub fn to_byte(value: f32, [black, white]: [f64; 2]) -> u8 {
    // The cast clamps, and takes NaN to 0.
    ((f64::from(value) - black) / (white - black) * 255.0).round() as u8
}

pub fn describe([black, white]: [f64; 2]) -> String {
    format!("{} became black and {} white; `range` sets others", black as f32, white as f32)
}

/// Refuses images that there is next to nothing to learn from, unless the user has `asked` for their range.
pub fn check_contrast(data: &Dataset, asked: Option<[f64; 2]>) -> Result<()> {
    let count = data.train.count();
    if !data.shape().is_image() || count < 2 || asked.is_some() {
        return Ok(());
    }
    let some = data.train.samples.slice(0, 0, None, (count / CHECKED_IMAGES).max(1));
    let [low, high] = [some.min(), some.max()].map(|end| end.int64_value(&[]));
    ensure!(
        high - low >= LEAST_CONTRAST,
        "the images are nearly constant, from {low} to {high} of 255; if those are meant as black and white, say so in `data.range`{}",
        String::from_iter(data.notes.iter().map(|note| format!("\n  {note}")))
    );
    Ok(())
}
