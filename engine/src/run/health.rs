//! Signs that a run's scores should not be taken at face value.

use std::collections::BTreeMap;

use ganzoo_core::data::Dataset;
use ganzoo_core::eval::SampleSpace;
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::Units;

/// How many samples a side are looked at.
pub const SAMPLES: i64 = 400;
/// The picture of neighbours has this many samples, each above this many training images.
const SHOWN: i64 = 10;
const NEIGHBOURS: i64 = 3;

/// Generated samples beside the training set, with no feature network between.
pub struct Health {
    space: SampleSpace,
    train: Tensor,
    /// The distances between pairs of real samples.
    real_distances: Tensor,
}

impl Health {
    /// `real` is a random part of the training samples of `data`.
    pub fn new(data: &Dataset, units: &Units, real: &Tensor) -> Self {
        let space = SampleSpace::in_units(data, units.clone());
        let real_distances = space.points(real).pdist(2.0);
        Self { space, train: data.train.samples.shallow_clone(), real_distances }
    }

    /// `diversity`: how far apart generated samples are, over how far apart real ones are.
    ///
    /// It is the lesser of two ratios. That of all pairs falls when one region is left, and that of the closest pairs
    /// falls when a few points are. The closest 4% of the fakes' pairs stand against 1% of the real ones, so that a
    /// slight change in a cluster's share cannot look like a collapse.
    pub fn measure(&self, fake: &Tensor) -> BTreeMap<String, f64> {
        let (fake, real) = (self.space.points(fake).pdist(2.0), &self.real_distances);
        let quantile = |all: &Tensor, share: f64| {
            all.kthvalue(1 + (share * all.numel() as f64) as i64, 0, false).0.double_value(&[])
        };
        let overall = (fake.mean(Kind::Double) / real.mean(Kind::Double)).double_value(&[]);
        let diversity = overall.min(quantile(&fake, 0.04) / quantile(real, 0.01));
        diversity.is_finite().then(|| ("diversity".into(), diversity)).into_iter().collect()
    }

    /// The generated images that look most like copies, and then the first, second and third nearest training image
    /// of each. It also gives how many are in a row.
    pub fn beside_neighbours(&self, fake: &Tensor) -> (Tensor, i64) {
        let points = self.space.points(fake);
        let rows = self.space.nearest(&points, NEIGHBOURS);
        let distances = (self.space.training_points(&rows) - points.unsqueeze(1)).norm_scalaropt_dim(2, [2], false);
        let closeness = (distances.select(1, 0) / distances.select(1, -1)).nan_to_num(0.0, None, None);
        let chosen = closeness.argsort(0, false).slice(0, 0, SHOWN, 1);
        let neighbours = self.train.index_select(0, &rows.index_select(0, &chosen).tr().flatten(0, 1));
        (Tensor::cat(&[fake.index_select(0, &chosen), neighbours], 0), chosen.size()[0])
    }
}
