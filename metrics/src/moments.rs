//! The mean and covariance of features, in f64, without an f64 copy of them all.

use crate::prelude::*;
use crate::tiles::spans;

/// `[F]`.
pub fn mean(set: &SampleSet) -> Result<Tensor> {
    let features = &set.features;
    let sum = || spans(features).map(|span| span.precise(features).sum_dim_intlist(0, false, None)).sum::<Tensor>();
    let [mean] = set.remember("mean", || Ok([sum() / set.count() as f64]))?;
    Ok(mean)
}

/// A matrix `R`, with no more rows than there are samples or features, such that `RᵀR` is the unbiased covariance.
pub fn covariance_root(set: &SampleSet) -> Result<Tensor> {
    let (features, mean) = (&set.features, mean(set)?);
    let (count, width) = features.size2()?;
    if count <= width {
        return Ok((features - &mean) / (count as f64 - 1.0).sqrt());
    }
    let [root] = set.remember("covariance root", || {
        let mut covariance = Tensor::zeros([width, width], (Kind::Double, features.device()));
        for span in spans(features) {
            let centred = span.of(features) - &mean;
            let _ = covariance.addmm_(&centred.tr(), &centred);
        }
        covariance /= count as f64 - 1.0;
        // Cholesky's is the cheap root, but a singular matrix has none.
        let (root, failure) = covariance.f_linalg_cholesky_ex(true, false)?;
        if number(failure) == 0.0 {
            return Ok([root]);
        }
        let (values, vectors) = covariance.f_linalg_eigh("L")?;
        Ok([(vectors * values.clamp_min(0.0).sqrt()).tr()])
    })?;
    Ok(root)
}

/// Each feature's unbiased variance, as `[F]`.
pub fn variance(set: &SampleSet) -> Result<Tensor> {
    let (features, mean) = (&set.features, mean(set)?);
    let squares = spans(features).map(|span| (span.of(features) - &mean).square_().sum_dim_intlist(0, false, None));
    Ok(squares.sum::<Tensor>() / (set.count() as f64 - 1.0))
}
