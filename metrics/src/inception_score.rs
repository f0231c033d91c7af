use crate::prelude::*;
use crate::shuffle::Shuffler;
use crate::tiles::spans;

plugin! {
    /// The Inception score (Salimans and others, 2016): how sure the feature network is of each sample's class, and how
    /// evenly the classes occur. It never looks at the real samples.
    ///
    /// `is = exp(mean KL(p(y|x) ‖ p(y)))`, averaged over random splits, and `is_std` is its standard deviation over them.
    /// The splits are the ones that torch-fidelity makes. Vectors are read as class logits.
    pub struct InceptionScoreSpec: Metric("is") {
        /// How many equal parts the samples are split into.
        #[schemars(range(min = 1, max = 1000))]
        splits: i64 = 10,
    }
}

describe![
    Score::new(90, "is", "IS", "How clearly each sample has a class, and how evenly the classes occur.")
        .role(Role::Published),
];

impl Metric for InceptionScoreSpec {
    fn is_usual(&self, shape: Shape) -> bool {
        shape.is_image()
    }

    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("is", Higher)]
    }

    fn check(&self, conditions: &Conditions) -> Result<()> {
        let classifies = conditions.features.is_none_or(|network| network.classes().is_some());
        ensure!(classifies, "it needs a feature network that classifies");
        let least = 2 * self.splits;
        ensure!(conditions.fake_count >= least, "its {} splits need at least {least} generated samples", self.splits);
        Ok(())
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let (features, count) = (&evaluation.fake.features, evaluation.fake.count());
        let order = Tensor::from_slice(&Shuffler::new().permutation(count)).to_device(features.device());
        let each = (0..self.splits).map(|split| {
            let rows = order.slice(0, split * count / self.splits, (split + 1) * count / self.splits, 1);
            // The mean KL is the entropy of the mean less the mean of the entropies.
            let sums = spans(&rows).map(|span| {
                let features = features.index_select(0, &span.of(&rows));
                let logits = evaluation.extractor.and_then(|network| network.logits(&features)).unwrap_or(features);
                let chances = logits.softmax(1, Kind::Double);
                Tensor::stack(&[entropies(&chances), chances], 0).sum_dim_intlist(1, false, None)
            });
            let means = sums.sum::<Tensor>() / rows.size()[0] as f64;
            (entropies(&means.get(1)) - means.get(0)).sum(None).exp()
        });
        let each = Tensor::stack(&each.collect::<Vec<_>>(), 0);
        Ok(vec![("is", number(each.mean(None))), ("is_std", number(each.std(false)))])
    }
}
