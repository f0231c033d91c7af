use crate::moments::{mean, variance};
use crate::prelude::*;
use crate::tiles::squared_distances;

plugin! {
    /// The squared maximum mean discrepancy (Gretton and others, 2012), by its unbiased estimate, which can be negative.
    ///
    /// The kernel is the mean of `exp(−‖x − y‖² / 2σ²)` over several widths `σ`. They follow the real data's spread, so
    /// the score does not change with the units. Every pair of samples counts, so the time is quadratic.
    pub struct MmdSpec: Metric("mmd") {
        /// Each `σ`, as a multiple of the root-mean-square distance between two real samples.
        #[schemars(length(min = 1, max = 16), inner(range(min = 1e-6)))]
        widths: Vec<f64> = vec![0.05, 0.25, 1.0],
    }
}

describe![Score::new(
    230,
    "mmd",
    "MMD",
    "A squared distance between the two sets, by Gaussian kernels. Real data scores about 0."
),];

impl Metric for MmdSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("mmd", Lower)]
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let (real, fake, centre) = (&evaluation.real.features, &evaluation.fake.features, mean(evaluation.real)?);
        let variance = variance(evaluation.real)?.sum(None);
        let scale = Some(2.0 * number(variance)).filter(|scale| *scale > 0.0).unwrap_or(1.0);

        let mean_kernel = |a: &Tensor, b: Option<&Tensor>| {
            let mut sum = 0.0;
            for (rows, columns, mut distances) in squared_distances(a, b, &centre) {
                let exponents = distances.g_div_scalar_(-2.0 * scale).to_kind(Kind::Float);
                let copies = if b.is_none() && rows != columns { 2.0 } else { 1.0 };
                for width in &self.widths {
                    // The floor keeps `exp` away from subnormal numbers, which are slow.
                    sum += copies * number((&exponents / width.powi(2)).clamp_(-60.0, 0.0).exp_().sum(None));
                }
            }
            let (sum, count) = (sum / self.widths.len() as f64, a.size()[0] as f64);
            b.map_or((sum - count) / (count * (count - 1.0)), |b| sum / (count * b.size()[0] as f64))
        };
        let name = format!("Gaussian kernels of {:?}", self.widths);
        let [within_real] = evaluation.real.remember(&name, || Ok([Tensor::from(mean_kernel(real, None))]))?;
        Ok(vec![("mmd", number(within_real) + mean_kernel(fake, None) - 2.0 * mean_kernel(real, Some(fake)))])
    }
}
