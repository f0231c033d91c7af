//! What a few seeds can tell.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// The chance of calling two equal methods different, and of an interval missing the true mean.
pub const ALPHA: f64 = 0.05;

/// The mean, if there are any values.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// Half the width of the 95% Student's t interval of the mean. It needs two values.
pub fn margin(values: &[f64]) -> Option<f64> {
    let student = StudentsT::new(0.0, 1.0, values.len() as f64 - 1.0).ok()?;
    Some(student.inverse_cdf(1.0 - ALPHA / 2.0) * squared_error(values).sqrt())
}

/// The two-sided p-value of Welch's test for equal means. It needs two values on each side.
pub fn welch(a: &[f64], b: &[f64]) -> Option<f64> {
    if a.len().min(b.len()) < 2 {
        return None;
    }
    let centred = |values: &[f64]| values.iter().map(|value| value - a[0]).mean();
    let gap = (centred(a) - centred(b)).abs();
    let total = squared_error(a) + squared_error(b);
    if total == 0.0 {
        return Some(if gap == 0.0 { 1.0 } else { 0.0 });
    }
    let part = |values: &[f64]| (squared_error(values) / total).powi(2) / (values.len() - 1) as f64;
    let student = StudentsT::new(0.0, 1.0, 1.0 / (part(a) + part(b))).ok()?;
    Some(2.0 * student.sf(gap / total.sqrt()))
}

fn squared_error(values: &[f64]) -> f64 {
    // Measured from the first value, equal values have a variance of exactly 0.
    values.iter().map(|value| value - values[0]).variance() / values.len() as f64
}
