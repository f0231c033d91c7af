//! The samples that a critic's classes are tested on.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ganzoo_core::data::{Dataset, Split, fingerprint};
use ganzoo_core::eval::{ClassifierScore, Direction, UnfamiliarScore};
use ganzoo_core::random::stream;
use ganzoo_core::units::numbers;
use ganzoo_records::scores::VALIDATION;
use tch::{Device, Tensor};

use crate::spec::Spec;
use crate::train::{Classifier, labelled_rows};

const MOST_HIDDEN: i64 = 10_000;
const MOST_UNFAMILIAR: i64 = 2500;

struct TestSet {
    /// What its scores' names start with.
    prefix: &'static str,
    familiar: Split,
    unfamiliar: Option<Tensor>,
}

/// The held-out samples, and those whose labels `labels.count` hides, so that no test label need guide a choice.
pub struct TestSets(Vec<TestSet>);

impl TestSets {
    /// `order` is a shuffle of the training rows.
    pub fn new(spec: &Spec, data: &Dataset, order: &Tensor) -> Result<Self> {
        let Some((seen, labels)) = labelled_rows(spec, data)?.zip(data.train.labels.as_ref()) else {
            return Ok(Self(Vec::new()));
        };
        let hidden = labels.index_fill(0, &seen, -1).index_select(0, order).ge(0);
        let rows = order.masked_select(&hidden).slice(0, 0, MOST_HIDDEN, 1);
        let validation =
            Split { samples: data.train.samples.index_select(0, &rows), labels: Some(labels.index_select(0, &rows)) };
        let mut unfamiliar = unfamiliar_samples(spec, data).context("eval.unfamiliar cannot be used")?.into_iter();
        let sets =
            [("", data.held_out.clone()), (VALIDATION, Some(validation))].into_iter().filter_map(|(prefix, split)| {
                let unfamiliar = unfamiliar.next();
                let familiar = split.filter(|it| it.labels.is_some() && it.count() > 0)?;
                Some(TestSet { prefix, familiar, unfamiliar })
            });
        let sets: Vec<TestSet> = sets.collect();
        ensure!(
            !sets.is_empty() || spec.eval.unfamiliar.is_none(),
            "eval.unfamiliar needs familiar samples to set beside it: hold some out, or set `labels.count`"
        );
        Ok(Self(sets))
    }

    /// A hash of the unfamiliar samples, if there are any.
    pub fn unfamiliar_fingerprint(&self) -> Option<String> {
        self.0.first()?.unfamiliar.as_ref().map(|samples| fingerprint([samples]))
    }

    /// Which way each score is better.
    pub fn directions(&self) -> impl Iterator<Item = (String, Direction)> {
        self.0.iter().flat_map(|set| {
            let of_labels = inventory::iter::<ClassifierScore>().map(|score| (score.name, score.direction));
            let of_doubt = inventory::iter::<UnfamiliarScore>().filter(|_| set.unfamiliar.is_some());
            let all = of_labels.chain(of_doubt.map(|score| (score.name, score.direction)));
            all.map(|(name, direction)| (format!("{}{name}", set.prefix), direction))
        })
    }

    pub fn scores(&self, classifier: &Classifier) -> BTreeMap<String, f64> {
        let of_set = |TestSet { prefix, familiar, unfamiliar }: &TestSet| {
            let prediction = classifier.predict(&familiar.samples);
            let mut scores = familiar.labels.as_ref().map(|labels| prediction.scores(labels)).unwrap_or_default();
            if let Some(samples) = unfamiliar {
                let [doubted, known] = [&classifier.predict(samples), &prediction].map(|it| numbers(&it.uncertainty));
                scores.extend(inventory::iter::<UnfamiliarScore>().map(|it| (it.name, (it.measure)(&doubted, &known))));
            }
            Vec::from_iter(scores.into_iter().map(|(name, value)| (format!("{prefix}{name}"), value)))
        };
        self.0.iter().flat_map(of_set).collect()
    }
}

/// Two separate random parts of `eval.unfamiliar`, or none if it is left out.
pub fn unfamiliar_samples(spec: &Spec, data: &Dataset) -> Result<Vec<Tensor>> {
    let Some(source) = &spec.eval.unfamiliar else { return Ok(Vec::new()) };
    let other = source.load()?;
    ensure!(other.shape() == data.shape(), "it holds {}, and `data` holds {}", other.shape(), data.shape());
    ensure!(other.train.count() >= 2, "it needs at least 2 samples");
    let rows =
        stream(0, "unfamiliar", Device::Cpu).permutation(other.train.count()).slice(0, 0, 2 * MOST_UNFAMILIAR, 1);
    Ok(other.train.samples.index_select(0, &rows).chunk(2, 0))
}
