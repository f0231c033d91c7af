use crate::prelude::*;
use crate::shuffle::Shuffler;
use crate::tiles::tiles;

plugin! {
    /// The kernel distance between the two sets' features (Bińkowski and others, 2018).
    ///
    /// `kid` is the unbiased squared MMD with the kernel `(x·y / F + 1)³`, averaged over random subsets, and `kid_std` is
    /// its standard deviation over them. It keeps its sign, and is not multiplied by 100 or 1,000. The subsets are the
    /// ones that torch-fidelity draws.
    pub struct KidSpec: Metric("kid") {
        /// How many subsets are drawn.
        #[schemars(range(min = 1, max = 1000))]
        subsets: i64 = 100,
        /// The samples from each set in a subset. If a set has no more than this, half of the smaller set is taken.
        #[schemars(range(min = 2))]
        subset_size: i64 = 1000,
    }
}

describe![
    Score::new(
        80,
        "kid",
        "KID",
        "A kernel distance between real and generated features. Real data scores about 0 at any count."
    )
    .role(Role::Published),
];

impl Metric for KidSpec {
    fn is_usual(&self, _: Shape) -> bool {
        true
    }

    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("kid", Lower)]
    }

    fn adjusted_options(&self, conditions: &Conditions) -> Vec<(&'static str, i64)> {
        vec![("subset_size", self.size_within(conditions.real_count.min(conditions.fake_count)))]
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let size = self.size_within(evaluation.real.count().min(evaluation.fake.count()));
        let mut shuffler = Shuffler::new();
        let mut draw = |set: &SampleSet| Tensor::from_slice(&shuffler.permutation(set.count())[..size as usize]);
        let (fake, real): (Vec<_>, Vec<_>) =
            (0..self.subsets).map(|_| (draw(evaluation.fake), draw(evaluation.real))).unzip();
        let (fake, real) = (Subsets::new(evaluation.fake, &fake), Subsets::new(evaluation.real, &real));

        let name =
            format!("cubic kernel sums of {} subsets of {size} beside {}", self.subsets, evaluation.fake.count());
        let [within_real] = evaluation.real.remember(&name, || Ok([real.kernel_sums(None)]))?;
        let size = size as f64;
        let each = (within_real + fake.kernel_sums(None)) / (size * (size - 1.0))
            - real.kernel_sums(Some(&fake)) * (2.0 / (size * size));
        Ok(vec![("kid", number(each.mean(None))), ("kid_std", number(each.std(false)))])
    }
}

impl KidSpec {
    /// Subsets that held the whole set would all be the same, and show no spread.
    fn size_within(&self, count: i64) -> i64 {
        if self.subset_size < count { self.subset_size } else { (count / 2).max(2) }
    }
}

struct Subsets<'a> {
    features: &'a Tensor,
    /// `[subsets, size]` row numbers.
    rows: Tensor,
}

impl<'a> Subsets<'a> {
    fn new(set: &'a SampleSet, rows: &[Tensor]) -> Self {
        Self { features: &set.features, rows: Tensor::stack(rows, 0).to_device(set.features.device()) }
    }

    /// Each subset's sum of the kernel over its pairs with the matching subset of `other`, or over its own distinct pairs.
    fn kernel_sums(&self, other: Option<&Self>) -> Tensor {
        let (subsets, size) = (self.rows.size()[0], self.rows.size()[1]);
        let all_pairs = self.features.size()[0] * other.unwrap_or(self).features.size()[0];
        // Subsets of a small set overlap so much that it is cheaper to visit each of its pairs once.
        if all_pairs <= subsets * size * size {
            let (members, others) = (self.members(), other.map(Self::members));
            return weighted_sums((self.features, &members), other.map(|it| it.features).zip(others.as_ref()));
        }
        let ones = Tensor::ones([size, 1], (Kind::Double, self.features.device()));
        let sums = (0..subsets).map(|index| {
            let pick = |set: &Self| set.features.index_select(0, &set.rows.get(index));
            weighted_sums((&pick(self), &ones), other.map(pick).as_ref().zip(Some(&ones)))
        });
        Tensor::cat(&sums.collect::<Vec<_>>(), 0)
    }

    /// `[N, subsets]`, with 1 where a sample is in a subset.
    fn members(&self) -> Tensor {
        let shape = [self.features.size()[0], self.rows.size()[0]];
        Tensor::zeros(shape, (Kind::Double, self.features.device())).scatter_value_(0, &self.rows.tr(), 1.0)
    }
}

/// `uᵀ K v` for each column `u` and `v` of the weights beside the features. Without `b`, `K` is that of `a` with
/// itself, less its diagonal.
fn weighted_sums(a: (&Tensor, &Tensor), b: Option<(&Tensor, &Tensor)>) -> Tensor {
    let ((left, u), (right, v)) = (a, b.unwrap_or(a));
    // The products take nearly all the time, and those of f32 features gain nothing from f64.
    let kind = if left.kind() == right.kind() { left.kind() } else { Kind::Double };
    let sums = tiles(left, b.map(|_| right)).into_iter().map(|(rows, columns)| {
        let mut kernel = rows.of(left).to_kind(kind).mm(&columns.of(right).to_kind(kind).tr()).to_kind(Kind::Double);
        let _ = kernel.g_div_scalar_(left.size()[1] as f64).g_add_scalar_(1.0).pow_(3);
        if b.is_none() && rows == columns {
            let _ = kernel.fill_diagonal_(0.0, false);
        }
        let copies = if b.is_none() && rows != columns { 2.0 } else { 1.0 };
        (kernel.mm(&columns.of(v)) * rows.of(u)).sum_dim_intlist(0, false, None) * copies
    });
    sums.sum()
}
