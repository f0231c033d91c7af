use ganzoo_core::random::stream;

use crate::prelude::*;
use crate::tiles::spans;

/// Directions handled at once.
const GROUP: i64 = 16;

plugin! {
    /// The sliced Wasserstein distance, in the features' own units.
    ///
    /// `swd = √(mean W₂²)`, where `W₂` is the exact distance between the two sets along one random direction. The
    /// directions are the same in every run, and the sets may differ in size.
    pub struct SwdSpec: Metric("swd") {
        /// How many directions are averaged.
        #[schemars(range(min = 1, max = 4096))]
        directions: i64 = 128,
    }
}

describe![
    Score::new(
        220,
        "swd",
        "SWD",
        "The sliced Wasserstein distance: how far samples must move, along random directions."
    )
    .rank(40),
];

impl Metric for SwdSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("swd", Lower)]
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let (width, device) = (evaluation.real.features.size()[1], evaluation.real.features.device());
        let draws = stream(0, "swd", device).normal(&[self.directions, width]).to_kind(Kind::Double);
        let directions = &draws / draws.norm_scalaropt_dim(2, [1], true);

        // Both quantile functions are steps. On a scale of 0 to n × m, the real one steps every m and the other every n.
        let (n, m) = (evaluation.real.count(), evaluation.fake.count());
        let steps = |count: i64, size: i64| Tensor::arange(count + 1, (Kind::Int64, device)) * size;
        let edges = Tensor::cat(&[steps(n - 1, m), steps(m - 1, n), steps(0, 0) + n * m], 0).sort(0, false).0;
        let starts = edges.narrow(0, 0, n + m);
        let widths = (edges.narrow(0, 1, n + m) - &starts).to_kind(Kind::Double) / (n * m) as f64;
        let (real_ranks, fake_ranks) = (starts.floor_divide_scalar(m), starts.floor_divide_scalar(n));

        let [real] = evaluation.real.remember(&format!("{} sorted projections", self.directions), || {
            let groups = directions.split(GROUP, 0).into_iter().map(|group| sorted_along(&group, evaluation.real));
            Ok([Tensor::cat(&groups.collect::<Vec<_>>(), 0)])
        })?;
        let mut sum = 0.0;
        for (group, real) in directions.split(GROUP, 0).iter().zip(real.split(GROUP, 0)) {
            let gaps =
                real.index_select(1, &real_ranks) - sorted_along(group, evaluation.fake).index_select(1, &fake_ranks);
            sum += number(gaps.square().mv(&widths).sum(None));
        }
        Ok(vec![("swd", (sum / self.directions as f64).sqrt())])
    }
}

/// `[directions, N]`.
fn sorted_along(directions: &Tensor, set: &SampleSet) -> Tensor {
    let pieces = spans(&set.features).map(|span| directions.mm(&span.precise(&set.features).tr()));
    Tensor::cat(&pieces.collect::<Vec<_>>(), 1).sort(1, false).0
}
