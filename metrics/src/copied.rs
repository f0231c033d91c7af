use ganzoo_core::data::fingerprint;
use ganzoo_core::eval::SampleSpace;
use ganzoo_core::random::stream;

use crate::prelude::*;

/// Every tested sample meets every training sample, so fewer are tested against a larger set.
const PAIRS: i64 = 20_000_000;
const TESTED: [i64; 2] = [100, 1000];
/// Enough neighbours to see past a few duplicates.
const NEIGHBOURS: i64 = 8;

plugin! {
    /// The share of generated samples that are near copies of training samples: about 0 for fresh real samples, and about
    /// 1 for noisy copies.
    ///
    /// Images are compared as 12 × 12 thumbnails, and vectors with standardized columns, against the whole training set.
    /// Take a sample's nearest training sample `a`, and the next `b` that differs from it. The sample is a copy if it is
    /// under half as far from `a` as from `b`. It is also one if it lies level with `a` along the line to `b`, to within
    /// 15% of their distance, and under twice that distance from `a`: noise moves a copy away from both alike.
    ///
    /// In few dimensions, fresh samples pass that test by chance. The chance `c` is measured on training samples, each
    /// against the others, and `copied = max(0, (share − c) / (1 − c))`. It tests 1,000 samples, or down to 100 against
    /// a large set. It does not see mirrored or shifted copies.
    pub struct CopiedSpec: Metric("copied") {}
}

describe![
    Score::new(
        240,
        "copied",
        "Copied",
        "The share of samples that are near copies of training samples. Fresh data scores about 0."
    )
    .role(Role::Copies),
];

impl Metric for CopiedSpec {
    fn is_usual(&self, _: Shape) -> bool {
        true
    }

    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("copied", Lower)]
    }

    fn uses_features(&self) -> bool {
        false
    }

    fn reads_training_set(&self) -> bool {
        true
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let (train, space) = (&evaluation.data.train, SampleSpace::of(evaluation.data));
        let some = |samples: &Tensor| {
            let rows = stream(0, "copied", Device::Cpu).permutation(samples.size()[0]);
            let count = (PAIRS / train.count()).clamp(TESTED[0], TESTED[1]);
            space.points(&samples.index_select(0, &rows.slice(0, 0, count, 1)))
        };
        let neighbours = |points: &Tensor| space.training_points(&space.nearest(points, NEIGHBOURS));

        let real = some(&train.samples);
        let name = format!("chance copies of {} among {}", fingerprint([&real]), train.count());
        let [chance] = evaluation.real.remember(&name, || {
            let others = neighbours(&real);
            // Rows of a table can be equal by chance. Equal images are one image, filed twice.
            let is_itself = match evaluation.data.shape().is_image() {
                true => distances(&others, &real).eq(0.0),
                false => Tensor::arange(others.size()[1], (Kind::Int64, Device::Cpu)).eq(0),
            };
            Ok([share_of_copies(&real, &others, &is_itself)])
        })?;
        let fake = some(&evaluation.fake.samples);
        let (share, chance) = (number(share_of_copies(&fake, &neighbours(&fake), &false.into())), number(chance));
        // Where most fresh rows repeat a training row, a copy cannot be told, and the ratio would be all noise.
        Ok(vec![("copied", ((share - chance) / (1.0 - chance).max(0.5)).max(0.0))])
    }
}

/// From `[N, F]` points to each of their `[N, K, F]` neighbours.
fn distances(neighbours: &Tensor, points: &Tensor) -> Tensor {
    (neighbours - points.unsqueeze(1)).norm_scalaropt_dim(2, [2], false)
}

/// The share of `[N, F]` points that copy one of their `[N, K, F]` neighbours, but for those that are `ignored`.
fn share_of_copies(points: &Tensor, neighbours: &Tensor, ignored: &Tensor) -> Tensor {
    let away = distances(neighbours, points).masked_fill(ignored, f64::INFINITY);
    let (to_first, first) = away.min_dim(1, true);
    let apart = distances(neighbours, &neighbours.take_along_dim(&first.unsqueeze(2), 1).squeeze_dim(1));
    let (to_second, second) = away.masked_fill(&apart.eq(0.0), f64::INFINITY).min_dim(1, true);
    let gap = apart.gather(1, &second, false);

    let is_close = (&to_first * 2.0).lt_tensor(&to_second).logical_and(&to_second.isfinite());
    // 0 at the first neighbour and 1 at the second, along the line between them.
    let position = (to_second.square() - to_first.square()) / gap.square() / -2.0 + 0.5;
    let is_level = position.abs().lt(0.15).logical_and(&to_first.lt_tensor(&(gap * 2.0)));
    is_close.logical_or(&is_level).logical_or(&to_first.eq(0.0)).mean(Kind::Double)
}
