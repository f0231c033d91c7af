//! Maps an axis's values to pixels, and chooses its ticks.

use serde::Serialize;

/// Values past this are drawn at the edge, so that no span overflows.
const LIMIT: f64 = 1e100;

pub struct Scale {
    log: bool,
    /// In powers of ten, on a log axis.
    domain: [f64; 2],
    pixels: [f64; 2],
}

#[derive(Serialize)]
pub struct Tick {
    at: f64,
    label: String,
}

impl Scale {
    /// Covers `values`, with this share of their span to spare at each end.
    pub fn fit(values: impl Iterator<Item = f64>, log: bool, pixels: [f64; 2], spare: f64) -> Self {
        let limit = if log { LIMIT.log10() } else { LIMIT };
        let values = values.map(|value| if log { value.log10() } else { value });
        let values = values.filter(|value| value.is_finite()).map(|value| value.clamp(-limit, limit));
        let range = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = range.unwrap_or([0.0, 1.0]);
        let is_flat = high - low <= 1e-9 * high.abs() + 1.0 / LIMIT;
        let spare = if !is_flat {
            spare * (high - low)
        } else if high.abs() < 1.0 / LIMIT || log {
            1.0
        } else {
            0.1 * high.abs()
        };
        Self { log, domain: [low - spare, high + spare], pixels }
    }

    /// Where `value` falls. What a log axis cannot show falls at its low end.
    pub fn pixel(&self, value: f64) -> f64 {
        let value = if self.log { value.max(0.0).log10() } else { value };
        let share = ((value - self.domain[0]) / (self.domain[1] - self.domain[0])).clamp(0.0, 1.0);
        (10.0 * (self.pixels[0] + share * (self.pixels[1] - self.pixels[0]))).round() / 10.0
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let [low, high] = self.domain;
        let values = match high - low {
            _ if !self.log => round_numbers(low, high),
            ..1.0 => round_numbers(10_f64.powf(low), 10_f64.powf(high)),
            decades => {
                let multiples: &[f64] = if decades < 2.2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                let powers = (low.floor() as i32..=high.ceil() as i32).step_by(1 + decades as usize / 7);
                let values = powers.flat_map(|power| multiples.iter().map(move |times| times * 10_f64.powi(power)));
                values.filter(|value| (low..=high).contains(&value.log10())).collect()
            }
        };
        values.into_iter().map(|value| Tick { at: self.pixel(value), label: label(value) }).collect()
    }
}

/// Three to seven multiples of 1, 2 or 5 times a power of ten.
fn round_numbers(low: f64, high: f64) -> Vec<f64> {
    let least = (high - low) / 6.0;
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|times| times * power).into_iter().find(|step| *step >= least);
    let step = step.unwrap_or(10.0 * power);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|index| index as f64 * step).collect()
}

fn label(value: f64) -> String {
    let tidy = |value: f64| format!("{value:.10e}").parse().unwrap_or(value);
    let text = match value.abs() {
        0.0 => "0".into(),
        ..1e-3 | 1e9.. => format!("{:e}", tidy(value)),
        1e6.. => format!("{}M", tidy(value / 1e6)),
        1e3.. => format!("{}k", tidy(value / 1e3)),
        _ => tidy(value).to_string(),
    };
    text.replace('-', "−")
}
