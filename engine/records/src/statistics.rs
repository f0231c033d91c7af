//! What a few seeds can tell.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// The chance of a false verdict anywhere in a comparison, and of an interval missing the true mean.
pub const ALPHA: f64 = 0.05;

/// The mean, if there are any values.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// Half the width of the 95% Student's t interval of the mean. It needs two values.
pub fn margin(values: &[f64]) -> Option<f64> {
    (values.len() >= 2).then(|| Uncertainty::of_mean(values, 0.0).margin(ALPHA))
}

/// How far an estimate may be off: its squared standard error, and the degrees of freedom of that.
#[derive(Clone, Copy)]
pub struct Uncertainty {
    variance: f64,
    freedom: f64,
}

impl Uncertainty {
    /// That of the mean of two or more values, whose variance is taken to be at least `least_variance`.
    pub fn of_mean(values: &[f64], least_variance: f64) -> Self {
        // Measured from the first value, equal values have a variance of exactly 0.
        let variance = values.iter().map(|value| value - values[0]).variance().max(least_variance);
        Self { variance: variance / values.len() as f64, freedom: values.len() as f64 - 1.0 }
    }

    /// That of the difference between two independent estimates, by Welch's rule.
    pub fn and(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let part = |one: Self| (one.variance / variance).powi(2) / one.freedom;
        Self { variance, freedom: if variance > 0.0 { 1.0 / (part(self) + part(other)) } else { self.freedom } }
    }

    /// Half the width of the interval that misses the truth with a chance of `alpha`.
    pub fn margin(self, alpha: f64) -> f64 {
        self.student().inverse_cdf(1.0 - alpha / 2.0) * self.variance.sqrt()
    }

    /// The two-sided p-value of an estimate whose true value is supposed to be 0.
    pub fn p_value(self, estimate: f64) -> f64 {
        if estimate == 0.0 { 1.0 } else { 2.0 * self.student().sf(estimate.abs() / self.variance.sqrt()) }
    }

    fn student(self) -> StudentsT {
        StudentsT::new(0.0, 1.0, self.freedom.max(1.0)).expect("there is a degree of freedom")
    }
}
