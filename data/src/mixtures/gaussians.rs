//! Mixtures of round Gaussians.

use std::f64::consts::TAU;

use ganzoo_core::data::{DataSpec, Dataset, Modes};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;
use ganzoo_core::torch::RandomSource;

use super::{Mixture, nearest_by};

/// A sample this many deviations from a centre, or fewer, is of high quality.
const QUALITY_RADIUS: f64 = 3.0;

plugin! {
    /// Gaussians at equal steps around a circle in the plane.
    pub struct RingSpec: Data("ring") {
        /// The number of Gaussians.
        #[schemars(range(min = 1, max = 1000))]
        modes: i64 = 8,
        /// The circle's radius.
        #[schemars(extend("exclusiveMinimum" = 0))]
        radius: f64 = 2.0,
        /// Each Gaussian's standard deviation.
        #[schemars(extend("exclusiveMinimum" = 0))]
        deviation: f64 = 0.02,
        /// Training samples. As many again are held out.
        #[schemars(range(min = 2, max = 10_000_000))]
        count: i64 = 10_000,
        /// The seed of the samples, which do not depend on the run's.
        seed: u64 = 0,
    }
}

impl DataSpec for RingSpec {
    fn load(&self) -> Result<Dataset> {
        let angles = (0..self.modes).map(|mode| TAU * mode as f64 / self.modes as f64);
        let centres = angles.map(|angle| vec![self.radius * angle.cos(), self.radius * angle.sin()]);
        Gaussians::even(centres, self.deviation).into_dataset(self.count, self.seed)
    }
}

plugin! {
    /// Gaussians on a square grid in the plane, centred on the origin.
    pub struct GridSpec: Data("grid") {
        /// The number of Gaussians along each side.
        #[schemars(range(min = 1, max = 32))]
        side: i64 = 5,
        /// The distance between neighbours.
        #[schemars(extend("exclusiveMinimum" = 0))]
        spacing: f64 = 2.0,
        /// Each Gaussian's standard deviation.
        #[schemars(extend("exclusiveMinimum" = 0))]
        deviation: f64 = 0.05,
        /// Training samples. As many again are held out.
        #[schemars(range(min = 2, max = 10_000_000))]
        count: i64 = 10_000,
        /// The seed of the samples, which do not depend on the run's.
        seed: u64 = 0,
    }
}

impl DataSpec for GridSpec {
    fn load(&self) -> Result<Dataset> {
        let position = |index: i64| self.spacing * (index as f64 - (self.side - 1) as f64 / 2.0);
        let centres = (0..self.side.pow(2)).map(|mode| vec![position(mode / self.side), position(mode % self.side)]);
        Gaussians::even(centres, self.deviation).into_dataset(self.count, self.seed)
    }
}

plugin! {
    /// Three Gaussians far apart, at (40, 85), (230, 20) and (350, 60).
    pub struct ClustersSpec: Data("clusters") {
        /// Each Gaussian's standard deviation.
        #[schemars(extend("exclusiveMinimum" = 0))]
        deviation: f64 = 3.0,
        /// Training samples. As many again are held out.
        #[schemars(range(min = 2, max = 10_000_000))]
        count: i64 = 10_000,
        /// The seed of the samples, which do not depend on the run's.
        seed: u64 = 0,
    }
}

impl DataSpec for ClustersSpec {
    fn load(&self) -> Result<Dataset> {
        let centres = [vec![40.0, 85.0], vec![230.0, 20.0], vec![350.0, 60.0]];
        Gaussians::even(centres, self.deviation).into_dataset(self.count, self.seed)
    }
}

plugin! {
    /// Round Gaussians of one deviation, at centres that the spec gives.
    ///
    /// A sample within 3 deviations of a centre counts as high quality, which suits one to three dimensions.
    pub struct MixtureSpec: Data("mixture") {
        /// Each Gaussian's centre, such as `[[0, 0], [5, 1]]`.
        #[schemars(length(min = 1, max = 1000))]
        centres: Vec<Vec<f64>> = vec![vec![0.0, 0.0]],
        /// Each Gaussian's standard deviation.
        #[schemars(extend("exclusiveMinimum" = 0))]
        deviation: f64 = 1.0,
        /// Each Gaussian's share, on any scale. Left out, they are equal.
        weights: Option<Vec<f64>> = None,
        /// Training samples. As many again are held out.
        #[schemars(range(min = 2, max = 10_000_000))]
        count: i64 = 10_000,
        /// The seed of the samples, which do not depend on the run's.
        seed: u64 = 0,
    }
}

impl DataSpec for MixtureSpec {
    fn load(&self) -> Result<Dataset> {
        let dimensions = self.centres.first().map_or(0, Vec::len);
        ensure!(
            dimensions > 0 && self.centres.iter().all(|centre| centre.len() == dimensions),
            "data.centres: every centre needs the same number of coordinates, and at least one"
        );
        let mut mixture = Gaussians::even(self.centres.clone(), self.deviation);
        if let Some(weights) = &self.weights {
            let (given, needed) = (weights.len(), self.centres.len());
            ensure!(given == needed, "data.weights: there are {given} weights for {needed} centres");
            let total: f64 = weights.iter().sum();
            mixture.shares = weights.iter().map(|weight| weight / total).collect();
            ensure!(
                total > 0.0 && mixture.shares.iter().all(|&share| share > 0.0),
                "data.weights: each must be more than 0"
            );
        }
        mixture.into_dataset(self.count, self.seed)
    }
}

struct Gaussians {
    centres: Vec<Vec<f64>>,
    deviation: f64,
    shares: Vec<f64>,
}

impl Gaussians {
    fn even(centres: impl IntoIterator<Item = Vec<f64>>, deviation: f64) -> Self {
        let centres: Vec<_> = centres.into_iter().collect();
        Self { shares: vec![1.0 / centres.len() as f64; centres.len()], centres, deviation }
    }
}

impl Mixture for Gaussians {
    fn dimensions(&self) -> i64 {
        self.centres[0].len() as i64
    }

    fn draw(&self, modes: &Tensor, random: &RandomSource) -> Tensor {
        let centres = Tensor::from_slice2(&self.centres).index_select(0, modes);
        random.normal(&centres.size()).to_kind(Kind::Double) * self.deviation + centres
    }
}

impl Modes for Gaussians {
    fn shares(&self) -> Vec<f64> {
        self.shares.clone()
    }

    fn nearest(&self, samples: &Tensor) -> (Tensor, Tensor) {
        // Distances by matrix product would lose their digits far from the origin.
        const WITHOUT_PRODUCTS: i64 = 2;
        let centres = Tensor::from_slice2(&self.centres);
        nearest_by(samples, |rows| {
            Tensor::cdist(rows, &centres, 2.0, WITHOUT_PRODUCTS) / (QUALITY_RADIUS * self.deviation)
        })
    }
}
