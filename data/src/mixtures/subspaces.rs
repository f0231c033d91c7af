//! Clusters that each lie in their own low-dimensional subspace.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ganzoo_core::data::{DataSpec, Dataset, Modes};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_core::torch::RandomSource;

use super::{Mixture, nearest_by};

/// The standard deviation of the entries of each map and each centre.
const SCALE: f64 = 5.0;

/// A sample is of high quality when its distance from a subspace is at most this share of its norm.
const TOLERANCE: f64 = 0.1;

plugin! {
    /// The synthetic data of Bayesian GAN (Saatchi and Wilson, 2017): clusters that each lie in a random plane.
    ///
    /// A sample is `A(μ + u)` with `u ~ N(0, I)`. Each cluster has its own `μ ~ N(0, 25 I)`, and its own matrix `A` of
    /// `N(0, 25)` entries. A sample counts as high quality when its distance from a cluster's plane is under a tenth
    /// of its norm.
    pub struct SubspacesSpec: Data("subspaces") {
        /// The length of a sample.
        #[schemars(range(min = 3, max = 10_000))]
        dimensions: i64 = 100,
        /// The number of clusters.
        #[schemars(range(min = 1, max = 100))]
        modes: i64 = 10,
        /// The dimension of each cluster's subspace.
        #[schemars(range(min = 1, max = 32))]
        rank: i64 = 2,
        /// Training samples. As many again are held out.
        #[schemars(range(min = 2, max = 10_000_000))]
        count: i64 = 10_000,
        /// The seed of the clusters and the samples, which do not depend on the run's.
        seed: u64 = 0,
    }
}

impl DataSpec for SubspacesSpec {
    fn load(&self) -> Result<Dataset> {
        ensure!(self.rank < self.dimensions, "data.rank: it must be less than data.dimensions");
        let random = stream(self.seed, "subspaces", Device::Cpu);
        let draw = |shape: &[i64]| random.normal(shape).to_kind(Kind::Double) * SCALE;
        let (centres, maps) = (draw(&[self.modes, self.rank]), draw(&[self.modes, self.dimensions, self.rank]));
        Subspaces(Mutex::new(Planes { centres, maps })).into_dataset(self.count, self.seed)
    }
}

/// A tensor cannot be shared between threads without a lock.
struct Subspaces(Mutex<Planes>);

struct Planes {
    /// `[modes, rank]`
    centres: Tensor,
    /// `[modes, dimensions, rank]`
    maps: Tensor,
}

impl Subspaces {
    fn planes(&self) -> MutexGuard<'_, Planes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Mixture for Subspaces {
    fn dimensions(&self) -> i64 {
        self.planes().maps.size()[1]
    }

    fn draw(&self, modes: &Tensor, random: &RandomSource) -> Tensor {
        let Planes { centres, maps } = &*self.planes();
        let centres = centres.index_select(0, modes);
        let points = random.normal(&centres.size()) + centres;
        let mut samples = points.new_empty([modes.size()[0], maps.size()[1]], (Kind::Double, Device::Cpu));
        for (mode, map) in (0..).zip(maps.unbind(0)) {
            let rows = modes.eq(mode).nonzero().squeeze_dim(1);
            let _ = samples.index_copy_(0, &rows, &points.index_select(0, &rows).matmul(&map.tr()));
        }
        samples
    }
}

impl Modes for Subspaces {
    fn shares(&self) -> Vec<f64> {
        let modes = self.planes().maps.size()[0];
        vec![1.0 / modes as f64; modes as usize]
    }

    fn nearest(&self, samples: &Tensor) -> (Tensor, Tensor) {
        let (bases, _) = Tensor::linalg_qr(&self.planes().maps, "reduced");
        nearest_by(samples, |rows| {
            let squares = |points: &Tensor| points.square().sum_dim_intlist(-1, false, None);
            // The origin lies in every plane, and belongs to no cluster.
            let share_within = squares(&rows.matmul(&bases)) / squares(rows).clamp_min(f64::MIN_POSITIVE);
            (1.0_f64 - share_within).clamp_min(0.0).sqrt().tr() / TOLERANCE
        })
    }
}
