//! The four scores that draw a ball around each sample, out to its k-th nearest neighbour in its own set.

use crate::moments::{mean, variance};
use crate::prelude::*;
use crate::tiles::squared_distances;

/// Squared distances that differ by less than this share of the real variance are ties, and a tie is outside the ball.
const TIE: f64 = 1e-13;

macro_rules! ball_metric {
    ($(#[$doc:meta])* $spec:ident($name:literal) = $score:expr) => {
        plugin! {
            $(#[$doc])*
            ///
            /// A sample's ball reaches to its k-th nearest neighbour in its own set. Every pair of samples counts, so the
            /// time is quadratic, and `precision`, `recall`, `density` and `coverage` share the work.
            pub struct $spec: Metric($name) {
                /// The k that sets each ball's radius.
                #[schemars(range(min = 1, max = 100))]
                neighbours: i64 = 5,
            }
        }

        impl Metric for $spec {
            fn is_usual(&self, _: Shape) -> bool {
        true
    }

    fn ranks(&self) -> Vec<(&'static str, Direction)> {
                vec![($name, Higher)]
            }

            fn check(&self, conditions: &Conditions) -> Result<()> {
                let (k, fewest) = (self.neighbours, conditions.real_count.min(conditions.fake_count));
                ensure!(fewest > k, "{k} neighbours need more than {k} samples in each set, and one has {fewest}");
                Ok(())
            }

            fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
                let each: fn(Overlap, i64) -> Tensor = $score;
                let each = each(Overlap::of(evaluation, self.neighbours)?, self.neighbours);
                Ok(vec![($name, number(each.mean(Kind::Double)))])
            }
        }
    };
}

ball_metric! {
    /// The share of generated samples that lie in a real sample's ball (Kynkäänniemi and others, 2019).
    PrecisionSpec("precision") = |overlap, _| overlap.balls_around_fake.gt(0)
}

ball_metric! {
    /// The share of real samples that lie in a generated sample's ball (Kynkäänniemi and others, 2019).
    RecallSpec("recall") = |overlap, _| overlap.real_is_reached
}

ball_metric! {
    /// How many real samples' balls hold a generated sample, on average, over k (Naeem and others, 2020). Real data scores 1.
    DensitySpec("density") = |overlap, k| overlap.balls_around_fake.to_kind(Kind::Double) / k as f64
}

ball_metric! {
    /// The share of real samples whose ball holds a generated sample (Naeem and others, 2020).
    CoverageSpec("coverage") = |overlap, _| overlap.real_is_covered
}

struct Overlap {
    /// For each generated sample, how many real balls hold it.
    balls_around_fake: Tensor,
    /// For each real sample, whether its ball holds a generated one.
    real_is_covered: Tensor,
    /// For each real sample, whether a generated one's ball holds it.
    real_is_reached: Tensor,
}

impl Overlap {
    fn of(evaluation: &Evaluation, k: i64) -> Result<Self> {
        let Evaluation { real, fake, .. } = evaluation;
        let [balls_around_fake, real_is_covered, real_is_reached] =
            fake.remember(&format!("overlap at {k}"), || {
                let tie = TIE * number(variance(real)?.sum(None));
                let (real_radii, fake_radii) =
                    (squared_radii(real, k)?.unsqueeze(1) - tie, squared_radii(fake, k)? - tie);
                let zeros = |set: &SampleSet, kind| Tensor::zeros([set.count()], (kind, set.features.device()));
                let (around, covered, reached) =
                    (zeros(fake, Kind::Int64), zeros(real, Kind::Bool), zeros(real, Kind::Bool));
                for (rows, columns, distances) in squared_distances(&real.features, Some(&fake.features), &mean(real)?)
                {
                    let in_real = distances.lt_tensor(&rows.of(&real_radii));
                    let _ = columns.of(&around).g_add_(&in_real.sum_dim_intlist(0, false, Kind::Int));
                    let _ = rows.of(&covered).logical_or_(&in_real.any_dim(1, false));
                    let _ =
                        rows.of(&reached).logical_or_(&distances.lt_tensor(&columns.of(&fake_radii)).any_dim(1, false));
                }
                Ok([around, covered, reached])
            })?;
        Ok(Self { balls_around_fake, real_is_covered, real_is_reached })
    }
}

fn squared_radii(set: &SampleSet, k: i64) -> Result<Tensor> {
    let [radii] = set.remember(&format!("squared radii at {k}"), || {
        // A sample is its own nearest neighbour, so k + 1 are kept.
        let nearest = Tensor::full([set.count(), k + 1], f64::INFINITY, (Kind::Double, set.features.device()));
        let merge = |mut best: Tensor, distances: &Tensor| {
            let candidates = distances.topk(distances.size()[1].min(k + 1), 1, false, false).0;
            best.copy_(&Tensor::cat(&[&best, &candidates], 1).topk(k + 1, 1, false, true).0);
        };
        for (rows, columns, distances) in squared_distances(&set.features, None, &mean(set)?) {
            merge(rows.of(&nearest), &distances);
            if rows != columns {
                merge(columns.of(&nearest), &distances.tr().contiguous());
            }
        }
        Ok([nearest.select(1, k)])
    })?;
    Ok(radii)
}

describe![
    Score::new(100, "precision", "Precision", "The share of generated samples that lie among real ones."),
    Score::new(110, "recall", "Recall", "The share of real samples that lie among generated ones."),
    Score::new(120, "density", "Density", "How densely real samples surround generated ones. Real data scores 1."),
    Score::new(130, "coverage", "Coverage", "The share of real samples that have a generated one nearby."),
];
