use crate::moments::{covariance_root, mean};
use crate::prelude::*;

plugin! {
    /// The Fréchet distance between Gaussians fitted to the two sets' features (Heusel and others, 2017).
    ///
    /// `fid = ‖μ₁ − μ₂‖² + tr(Σ₁ + Σ₂ − 2 (Σ₁ Σ₂)^½)`, in f64 and by a symmetric eigendecomposition, so it is finite
    /// with fewer samples than features. It reads high on few samples: compare scores only at equal counts.
    pub struct FidSpec: Metric("fid") {}
}

describe![
    Score::new(
        70,
        "fid",
        "FID",
        "The distance between Gaussians fitted to real and generated features. Few samples read high."
    )
    .rank(20)
    .role(Role::Published),
];

impl Metric for FidSpec {
    fn is_usual(&self, _: Shape) -> bool {
        true
    }

    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("fid", Lower)]
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let (real, fake) = (covariance_root(evaluation.real)?, covariance_root(evaluation.fake)?);
        // tr (Σ₁ Σ₂)^½ is the sum of the singular values of R₁ R₂ᵀ.
        let product = if real.size()[0] <= fake.size()[0] { real.mm(&fake.tr()) } else { fake.mm(&real.tr()) };
        let squares = product.mm(&product.tr()).f_linalg_eigvalsh("L")?;
        // Rounding leaves a zero eigenvalue near ε times the largest, and its root would be far from negligible.
        let noise = number(squares.max()) * f64::EPSILON;
        let shared = number(squares.threshold(noise, 0.0).sqrt().sum(None));

        let shift = mean(evaluation.real)? - mean(evaluation.fake)?;
        let total: f64 = [shift, real, fake].iter().map(|part| number(part.square().sum(None))).sum();
        Ok(vec![("fid", (total - 2.0 * shared).clamp(0.0, f64::INFINITY))])
    }
}
