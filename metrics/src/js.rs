use std::f64::consts::{LN_2, SQRT_2};

use ganzoo_core::plane::Plane;

use crate::moments::{mean, variance};
use crate::prelude::*;
use crate::tiles::spans;

/// Cells along each side of the grid.
const CELLS: i64 = 100;
/// How far the grid reaches past the real samples, in bandwidths.
const MARGIN: f64 = 4.0;

plugin! {
    /// The Jensen-Shannon divergence on the first two principal components, as in Bayesian GAN (Saatchi and Wilson, 2017).
    ///
    /// `js` is in nats, from 0 to ln 2. Features are standardised and projected by the real samples' statistics. Both
    /// sets are smoothed by one Gaussian kernel, from Scott's rule on the real spread and the smaller count, and compared
    /// on a 100 × 100 grid whose outer cells take all that lies beyond it.
    ///
    /// `js` is blind to every other direction, so a built-in mixture also gets `mode_distance`: the mean distance to the
    /// nearest mode, where 1 is the limit of a good sample. For `subspaces`, that is the distance to the nearest subspace
    /// over a tenth of the sample's norm.
    pub struct JsSpec: Metric("js") {}
}

describe![
    Score::new(
        200,
        "js",
        "Jensen-Shannon",
        "The divergence between the two sets on their first two principal components."
    ),
    Score::new(
        210,
        "mode_distance",
        "Distance to a mode",
        "The mean distance to the nearest mode, where 1 limits a good sample."
    ),
];

impl Metric for JsSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("js", Lower), ("mode_distance", Lower)]
    }

    fn check(&self, conditions: &Conditions) -> Result<()> {
        ensure!(conditions.data.shape().numel() >= 2, "it needs at least 2 columns");
        Ok(())
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let centre = mean(evaluation.real)?;
        let [axes] =
            evaluation.real.remember("two whitened principal axes", || Ok([principal_axes(evaluation.real)?]))?;
        let project = |set: &SampleSet| {
            let pieces = spans(&set.features).map(|span| (span.of(&set.features) - &centre).mm(&axes));
            Tensor::cat(&pieces.collect::<Vec<_>>(), 0)
        };
        let (real, fake) = (project(evaluation.real), project(evaluation.fake));

        let bandwidth = (evaluation.real.count().min(evaluation.fake.count()) as f64).powf(-1.0 / 6.0);
        let (low, high) = (real.amin(0, true) - MARGIN * bandwidth, real.amax(0, true) + MARGIN * bandwidth);
        let steps = Tensor::linspace(0.0, 1.0, CELLS + 1, (Kind::Double, real.device())).unsqueeze(1);
        let edges = &low + steps * (high - &low);
        let _ = (edges.get(0).fill_(f64::NEG_INFINITY), edges.get(CELLS).fill_(f64::INFINITY));

        let [p, q] = [real, fake].map(|points| smoothed(&points, &edges, bandwidth));
        let entropy = |cells: &Tensor| number(entropies(cells).sum(None));
        let js = entropy(&((&p + &q) / 2.0)) - (entropy(&p) + entropy(&q)) / 2.0;
        let distance =
            evaluation.data.modes.as_ref().map(|modes| modes.nearest(&evaluation.fake.samples).1.mean(Kind::Double));
        Ok([("js", js.clamp(0.0, LN_2))].into_iter().chain(distance.map(|it| ("mode_distance", number(it)))).collect())
    }
}

/// `[F, 2]`: takes centred features to their first two standardised components, each of variance 1.
fn principal_axes(set: &SampleSet) -> Result<Tensor> {
    let inverse = |spread: Tensor| spread.reciprocal().nan_to_num(0.0, 0.0, 0.0);
    let scale = inverse(variance(set)?.sqrt());
    let standardised = (&set.features - mean(set)?).g_mul_(&scale);
    let plane = Plane::fit(&standardised);
    // A projection is affine, so its matrix is what it does to each scaled axis, less what it does to 0.
    let axes = plane.project(&scale.diag(0)) - plane.project(&scale.zeros_like().unsqueeze(0));
    let spreads = plane.project(&standardised).std_dim(0, true, false);
    Ok(axes * inverse(spreads.threshold(1e-6, 0.0)))
}

/// Each cell's share of the Gaussians around `[N, 2]` points, between `[CELLS + 1, 2]` edges.
fn smoothed(points: &Tensor, edges: &Tensor, bandwidth: f64) -> Tensor {
    let sums = spans(points).map(|span| {
        let below = ((edges.tr().unsqueeze(1) - span.of(points).tr().unsqueeze(2)) / (bandwidth * SQRT_2)).erf() / 2.0;
        let shares = (below.narrow(2, 1, CELLS) - below.narrow(2, 0, CELLS)).clamp_min(0.0);
        shares.get(0).tr().mm(&shares.get(1))
    });
    sums.sum::<Tensor>() / points.size()[0] as f64
}
