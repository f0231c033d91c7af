//! Scoring many sets of samples under one protocol.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use tch::{Device, Tensor};

use crate::spec::{EvalSpec, RealSplit};
use crate::train::Ensemble;
use ganzoo_core::data::{Dataset, Shape, fingerprint};
use ganzoo_core::eval::{Conditions, Direction, Evaluation, Extractor, SampleSet, cache, default_for};
use ganzoo_core::random::stream;
use ganzoo_core::registry::{self, Kind, Plugin, tagged};

/// A spec's metrics, with the real samples made ready for them.
pub struct Evaluator {
    metrics: Vec<Plugin<dyn tagged::Metric>>,
    data: Dataset,
    extractor: Option<Box<dyn Extractor>>,
    real: SampleSet,
    split: RealSplit,
    count: i64,
    protocol: Map<String, Value>,
    device: Device,
}

/// The scores of real samples against other real samples: what a perfect generator would get.
pub struct Floor {
    /// Each score.
    pub scores: BTreeMap<String, f64>,
    /// How many real samples stood in for generated ones.
    pub samples: i64,
    /// How many they were compared with.
    pub real_samples: i64,
}

/// Samples that cannot be scored for their size. A run that makes them has diverged.
#[derive(Debug)]
pub struct NotFinite(String);

impl std::fmt::Display for NotFinite {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Evaluator {
    /// Builds the feature network and takes the real samples' features, or finds both in the cache.
    pub fn new(spec: &EvalSpec, data: &Dataset, device: Device) -> Result<Self> {
        check(spec, data)?;
        let samples = choose(real_samples(spec, data)?, if spec.metrics.is_empty() { 0 } else { spec.real_samples });
        let network = feature_network(spec, data)?;
        let extractor = network.as_ref().map(|network| network.build(data, device)).transpose()?;
        let provenance = extractor.as_ref().map(|extractor| extractor.provenance());

        let mut protocol = Map::new();
        let mut record = |key: &str, value: Value| protocol.insert(key.into(), value);
        record("features", json!(network.as_ref().map_or("none", Plugin::name)));
        record("samples", json!(spec.samples));
        record("real_samples", json!(samples.size()[0]));
        record("split", json!(spec.split));
        record("resize", json!(provenance.as_ref().map_or("none", |it| &it.resize)));
        record("real_fingerprint", json!(fingerprint([&samples])));
        if let Some(provenance) = &provenance {
            record("features_fingerprint", json!(provenance.fingerprint));
            record("comparable_with_papers", json!(provenance.as_in_papers));
        }
        let features = network.as_deref().map(|it| it as _);
        let conditions = Conditions { data, real_count: samples.size()[0], fake_count: spec.samples, features };
        for metric in &spec.metrics {
            for (option, value) in json!(metric).as_object().into_iter().flatten().filter(|(key, _)| *key != "type") {
                let flat = if value.is_array() { json!(value.to_string()) } else { value.clone() };
                record(&format!("{}.{option}", metric.name()), flat);
            }
            for (option, value) in metric.adjusted_options(&conditions) {
                record(&format!("{}.{option}", metric.name()), json!(value));
            }
        }

        let real = real_set(samples, extractor.as_deref(), device)?;
        let (metrics, data) = (spec.metrics.clone(), data.clone());
        Ok(Self { metrics, data, extractor, real, split: spec.split, count: spec.samples, protocol, device })
    }

    /// Every score of `samples`, which are in the data's units.
    pub fn score(&self, samples: &Tensor) -> Result<BTreeMap<String, f64>> {
        self.score_with_classes(samples, None)
    }

    /// Every score of the spec's number of samples, drawn from `ensemble` by `seed`.
    pub fn score_ensemble(&self, ensemble: &Ensemble, seed: u64) -> Result<BTreeMap<String, f64>> {
        self.score_with_classes(&ensemble.sample(self.count, seed).samples, ensemble.classes(self.count, seed).as_ref())
    }

    /// [`Evaluator::score`], given the class that each sample was asked to have.
    pub fn score_with_classes(&self, samples: &Tensor, asked: Option<&Tensor>) -> Result<BTreeMap<String, f64>> {
        if self.metrics.is_empty() {
            return Ok(BTreeMap::new());
        }
        let _guard = tch::no_grad_guard();
        let (shape, real_shape) = (Shape::of(samples), self.data.shape());
        ensure!(shape == real_shape, "the generated samples are {shape}, and the real ones {real_shape}");
        let finite = [samples.min(), samples.max()].iter().all(|end| end.double_value(&[]).is_finite());
        ensure!(finite, NotFinite("the generated samples hold a NaN or an infinity".into()));

        let extractor = self.extractor.as_deref();
        let fake = SampleSet::new(samples.shallow_clone(), features_of(extractor, samples, self.device), None);
        measure(&self.metrics, &Evaluation { data: &self.data, real: &self.real, fake: &fake, asked, extractor })
    }

    /// Scores real samples that are not among the reference ones, as many as the spec draws from a generator if there
    /// are enough. Failing that, it scores one half of the reference samples against the other.
    pub fn floor(&self) -> Result<Floor> {
        let _guard = tch::no_grad_guard();
        let (extractor, half) = (self.extractor.as_deref(), (self.real.count() / 2).min(self.count));
        let train = &self.data.train.samples;
        let (held_out, spare) = match self.split {
            RealSplit::Train => {
                (self.data.held_out.as_ref(), shuffled_rows(train).slice(0, self.real.count(), None, 1))
            }
            RealSplit::HeldOut => (None, shuffled_rows(train)),
        };
        let spare = spare.slice(0, 0, self.count, 1);
        let held_out = held_out.filter(|split| split.count() >= half.max(spare.size()[0]));
        let others = held_out.map_or_else(|| train.index_select(0, &spare), |split| choose(&split.samples, self.count));

        let halves;
        let (real, fake) = if others.size()[0] >= half {
            (&self.real, real_set(others, extractor, self.device)?)
        } else {
            let rows = shuffled_rows(&self.real.samples);
            halves = self.real.part(&rows.slice(0, half, None, 1));
            (&halves, self.real.part(&rows.slice(0, 0, half, 1)))
        };
        // A cached side would keep what metrics work out about this pair under its own name alone.
        let fake = SampleSet::new(fake.samples, fake.features, None);
        let mut metrics = self.metrics.clone();
        let (samples, real_samples) = (fake.count(), real.count());
        let conditions = Conditions { data: &self.data, real_count: real_samples, fake_count: samples, features: None };
        let is_whole = samples == self.count && real_samples == self.real.count();
        metrics.retain(|metric| held_out.is_some() || !metric.reads_training_set());
        metrics.retain(|metric| is_whole || samples >= 2 && metric.check(&conditions).is_ok());
        let scores = measure(&metrics, &Evaluation { data: &self.data, real, fake: &fake, asked: None, extractor })?;
        Ok(Floor { scores, samples, real_samples })
    }

    /// How the scores are measured, as a flat object. Scores can be compared only if their protocols are equal.
    pub fn protocol(&self) -> Value {
        self.protocol.clone().into()
    }
}

fn measure(metrics: &[Plugin<dyn tagged::Metric>], evaluation: &Evaluation) -> Result<BTreeMap<String, f64>> {
    let mut scores = BTreeMap::new();
    for metric in metrics {
        for (name, value) in metric.score(evaluation).with_context(|| format!("cannot measure `{}`", metric.name()))? {
            ensure!(
                value.is_finite(),
                NotFinite(format!("`{name}` overflows: the samples' values are too large to score"))
            );
            scores.insert(name.into(), value);
        }
    }
    Ok(scores)
}

/// Real samples with their features, which for images are kept between runs.
fn real_set(samples: Tensor, extractor: Option<&dyn Extractor>, device: Device) -> Result<SampleSet> {
    let network = extractor.filter(|_| Shape::of(&samples).is_image());
    let key = network.map(|it| format!("{} by {}", fingerprint([&samples]), it.provenance().fingerprint));
    let make = || features_of(extractor, &samples, device);
    let features = match &key {
        Some(key) => cache::kept(key, || Ok(vec![make()]))?.remove(0).to_device(device),
        None => make(),
    };
    Ok(SampleSet::new(samples, features, key))
}

/// Downloads what scoring needs, unless that is here already.
pub fn fetch(spec: &EvalSpec, data: &Dataset) -> Result<()> {
    feature_network(spec, data)?.map_or(Ok(()), |network| network.fetch())
}

/// Fails if a metric or the feature network does not fit the data. It reads no samples.
pub fn check(spec: &EvalSpec, data: &Dataset) -> Result<()> {
    let real_count = real_samples(spec, data)?.size()[0].min(spec.real_samples);
    let network = feature_network(spec, data)?;
    if let Some(network) = &network {
        network.check(data).with_context(|| format!("the feature network `{}` cannot be used", network.name()))?;
    }
    let conditions =
        Conditions { data, real_count, fake_count: spec.samples, features: network.as_deref().map(|it| it as _) };
    for (index, metric) in spec.metrics.iter().enumerate() {
        let name = metric.name();
        ensure!(spec.metrics[..index].iter().all(|other| other.name() != name), "the metric `{name}` is listed twice");
        ensure!(real_count.min(spec.samples) >= 2, "scoring needs at least 2 real and 2 generated samples");
        metric.check(&conditions).with_context(|| format!("the metric `{name}` cannot be used"))?;
    }
    Ok(())
}

/// Which way each score that can be ranked is better.
pub fn directions(spec: &EvalSpec) -> BTreeMap<String, Direction> {
    spec.metrics.iter().flat_map(|metric| metric.ranks()).map(|(name, direction)| (name.into(), direction)).collect()
}

fn feature_network(spec: &EvalSpec, data: &Dataset) -> Result<Option<Plugin<dyn tagged::Features>>> {
    match &spec.features {
        _ if !spec.metrics.iter().any(|metric| metric.uses_features()) => Ok(None),
        None if data.shape().is_image() => default_for(data).map(Some),
        named => Ok(named.clone()),
    }
}

fn features_of(extractor: Option<&dyn Extractor>, samples: &Tensor, device: Device) -> Tensor {
    extractor.map_or_else(|| samples.flatten(1, -1).to_device(device), |network| network.all_features(samples, device))
}

fn real_samples<'a>(spec: &EvalSpec, data: &'a Dataset) -> Result<&'a Tensor> {
    let split = match spec.split {
        RealSplit::Train => &data.train,
        RealSplit::HeldOut => {
            data.held_out.as_ref().context("`eval.split` is `held-out`, but this data holds none out")?
        }
    };
    Ok(&split.samples)
}

/// At most `limit` of the samples, in their own order. The choice is random because files are often sorted by class.
fn choose(samples: &Tensor, limit: i64) -> Tensor {
    if samples.size()[0] <= limit {
        return samples.shallow_clone();
    }
    samples.index_select(0, &shuffled_rows(samples).narrow(0, 0, limit).sort(0, false).0)
}

/// The row numbers of `samples`, in the same random order every time.
fn shuffled_rows(samples: &Tensor) -> Tensor {
    stream(0, "real samples", Device::Cpu).permutation(samples.size()[0])
}

/// Each usual metric that suits the data, and why the others do not.
pub fn usual_metrics(spec: &EvalSpec, data: &Dataset) -> (Vec<Plugin<dyn tagged::Metric>>, Vec<anyhow::Error>) {
    let all =
        registry::entries(Kind::Metric).into_iter().filter_map(|entry| serde_json::from_value(json!(entry.name)).ok());
    let (mut metrics, mut refusals) = (Vec::new(), Vec::new());
    for metric in all.filter(|metric: &Plugin<dyn tagged::Metric>| metric.is_usual(data.shape())) {
        match check(&EvalSpec { metrics: vec![metric.clone()], ..spec.clone() }, data) {
            Ok(()) => metrics.push(metric),
            Err(error) => refusals.push(error),
        }
    }
    (metrics, refusals)
}
