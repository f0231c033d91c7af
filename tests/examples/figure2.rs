//! Fisher GAN's figure 2: the χ² estimate between two shifted Gaussians, against the exact value and the sample size.
//!
//! `cargo run --release --example figure2 -- FOLDER` writes both plots there, and prints each estimate.

use std::path::PathBuf;
use std::time::Instant;

use ganzoo as _;
use ganzoo_core::anyhow::Result;
use ganzoo_core::files;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Tensor};
use ganzoo_engine::distance;
use ganzoo_report::Axis;
use ganzoo_report::Chart;
use ganzoo_report::Series;

const SHIFTS: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
const COUNTS: [i64; 4] = [1000, 10_000, 100_000, 1_000_000];

/// √∫ (p − q)² / ((p + q)/2), by the midpoint rule.
fn exact(shift: f64) -> f64 {
    let (width, density) = (1e-3, |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt());
    let pairs =
        (-10_000..14_000).map(|index| (f64::from(index) + 0.5) * width).map(|x| (density(x), density(x - shift)));
    pairs.map(|(p, q)| (p - q).powi(2) / ((p + q) / 2.0) * width).sum::<f64>().sqrt()
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args().nth(1).unwrap_or_else(|| ".".into()));
    let series = |(index, name): (usize, String)| Series { marked: true, ..Series::styled(&name, index) };
    let mut by_count: Vec<_> = COUNTS.iter().map(|count| format!("{count} samples")).enumerate().map(series).collect();
    let mut by_shift: Vec<_> = SHIFTS.iter().map(|shift| format!("shift {shift}")).enumerate().map(series).collect();
    for (shift, errors) in SHIFTS.into_iter().zip(&mut by_shift) {
        for (count, estimates) in COUNTS.into_iter().zip(&mut by_count) {
            let random = stream(count as u64, &format!("shift {shift}"), Device::Cpu);
            let (a, b) =
                (random.normal(&[count, 2]), random.normal(&[count, 2]) + Tensor::from_slice(&[shift as f32, 0.0]));
            let (start, truth) = (Instant::now(), exact(shift));
            let found = distance::between([&a, &b], &[])?;
            let (estimate, seconds) = (found.distance, start.elapsed().as_secs_f64());
            println!(
                "shift {shift}, {count} a side: {estimate:.5} in {:.5?}, exact {truth:.5}, {seconds:.1} s",
                found.interval
            );
            estimates.points.push([shift, estimate]);
            errors.points.push([count as f64, (estimate - truth).abs()]);
        }
    }
    let curve = (0..=40).map(|tenths| f64::from(tenths) / 10.0).map(|shift| [shift, exact(shift)]);
    by_count.push(Series { points: curve.collect(), ..Series::styled("exact", COUNTS.len()) });

    let charts = [
        ("estimate", "The χ² estimate", Axis::linear("shift"), Axis::linear("distance"), by_count),
        ("error", "Its error", Axis::log("samples a side"), Axis::log("absolute error"), by_shift),
    ];
    charts.into_iter().try_for_each(|(name, title, x, y, series)| {
        files::save(&folder.join(format!("figure2-{name}.svg")), Chart { title: title.into(), x, y, series }.to_svg())
    })
}
