//! Distances between the samples themselves, with no feature network.

use tch::{Kind, Tensor};

use crate::data::Dataset;
use crate::units::Units;

/// Averaging an image down to this side hides noise and compression, and leaves what tells it from other images.
const THUMBNAIL: i64 = 12;
/// The most numbers that are read from the training set at once, and the most rows.
const CHUNK_NUMBERS: i64 = 1 << 22;
const CHUNK_ROWS: i64 = 2048;

/// Images as thumbnails, or vectors with every column on the scale of its spread in the training set.
pub struct SampleSpace {
    train: Tensor,
    units: Units,
}

impl SampleSpace {
    /// The space of this data.
    pub fn of(data: &Dataset) -> Self {
        Self::in_units(data, Units::fit(&data.train.samples))
    }

    /// The same, if the data's units are known already.
    pub fn in_units(data: &Dataset, units: Units) -> Self {
        Self { train: data.train.samples.shallow_clone(), units }
    }

    /// Samples in the data's units, as `[N, F]` points.
    pub fn points(&self, samples: &Tensor) -> Tensor {
        let place = |chunk: &Tensor| match chunk.size()[..] {
            [_, height, width, _] => {
                let planes = chunk.to_kind(Kind::Float).permute([0, 3, 1, 2]);
                planes.adaptive_avg_pool2d([height.min(THUMBNAIL), width.min(THUMBNAIL)]).flatten(1, -1) / 127.5 - 1.0
            }
            // In few dimensions, neighbours are closer than f32 can tell from their norms.
            _ => self.units.to_network(chunk).to_kind(Kind::Double),
        };
        Tensor::cat(&samples.split(self.chunk_rows(), 0).iter().map(place).collect::<Vec<_>>(), 0)
    }

    /// The points of the training samples in `[N, K]` rows, as `[N, K, F]`.
    pub fn training_points(&self, rows: &Tensor) -> Tensor {
        let each = rows.flatten(0, -1).split(self.chunk_rows(), 0);
        let each: Vec<Tensor> = each.iter().map(|rows| self.points(&self.train.index_select(0, rows))).collect();
        Tensor::cat(&each, 0).unflatten(0, rows.size())
    }

    /// The rows of the `count` training samples nearest to each of `points`, nearest first, as `[N, count]`.
    pub fn nearest(&self, points: &Tensor, count: i64) -> Tensor {
        let smallest = |values: &Tensor| values.topk(count.min(values.size()[1]), 1, false, true);
        let (mut distances, mut rows) = (points.narrow(1, 0, 0), points.narrow(1, 0, 0).to_kind(Kind::Int64));
        for (start, chunk) in (0..).step_by(self.chunk_rows() as usize).zip(self.train.split(self.chunk_rows(), 0)) {
            crate::interrupt::poll();
            let others = self.points(&chunk);
            // Half the squared distance, less a part that is the same along each row.
            let norms = others.square().sum_dim_intlist(1, false, None) / 2.0;
            let (nearest, within) = smallest(&norms.addmm(&-points, &others.tr()));
            let (merged, order) = smallest(&Tensor::cat(&[distances, nearest], 1));
            (distances, rows) = (merged, Tensor::cat(&[rows, within + start], 1).gather(1, &order, false));
        }
        rows
    }

    fn chunk_rows(&self) -> i64 {
        (CHUNK_NUMBERS / self.train.get(0).numel() as i64).clamp(1, CHUNK_ROWS)
    }
}
