//! The checks of what a run reads and is scored by: a source of data, a metric or a feature network.

use std::sync::Arc;

use ganzoo_core::data::{Dataset, Modes};
use ganzoo_core::eval::{Direction, Unavailable};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::serde_json::json;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_engine::evaluator::{self, Evaluator};
use ganzoo_engine::spec::EvalSpec;

use crate::rig::with_classes;
use crate::subject::Subject;
use crate::updates::is_finite;
use crate::{Check, Report};

const COUNT: i64 = 300;

pub fn check_data(subject: &Subject, report: &mut Report) -> Result<()> {
    if subject.has("mirror") {
        return report.skip("it is a download");
    }
    let source: Plugin<dyn tagged::Data> = subject.spec(&json!({}))?;
    report.run(Check::WellFormed, || {
        let data = source.load()?;
        for split in std::iter::once(&data.train).chain(&data.held_out) {
            let (size, kind) = (split.samples.size(), split.samples.kind());
            let is_images = matches!(size[..], [_, _, _, 1 | 3]) && kind == Kind::Uint8;
            let is_vectors = size.len() == 2 && matches!(kind, Kind::Float | Kind::Double);
            ensure!(is_images || is_vectors, "its samples are {kind:?}, of shape {size:?}");
            ensure!(Shape::of(&split.samples) == data.shape(), "its held-out samples have another shape");
            ensure!(is_images || is_finite(&split.samples), "some of its samples are not finite");
            if let Some(labels) = &split.labels {
                ensure!(
                    labels.size() == size[..1] && labels.kind() == Kind::Int64,
                    "its labels are not one i64 a sample"
                );
                let (least, most) = (labels.min().int64_value(&[]), labels.max().int64_value(&[]));
                ensure!(least >= -1 && most < data.classes.len() as i64, "its labels run from {least} to {most}");
            }
        }
        data.info().map(drop)
    });
    if report.passed() {
        report.run(Check::Repeats, || {
            ensure!(source.load()?.info()?.fingerprint == source.load()?.info()?.fingerprint, "two loads differ");
            Ok(())
        });
    }
    Ok(())
}

pub fn check_features(subject: &Subject, report: &mut Report) -> Result<()> {
    let network: Plugin<dyn tagged::Features> = subject.spec(&json!({}))?;
    let pixels = stream(0, "images", Device::Cpu).uniform(&[30, 16, 16, 3]) * 255.0;
    let candidates = [with_classes(Dataset::new(pixels.to_kind(Kind::Uint8))), blobs(0)];
    let data = candidates
        .into_iter()
        .find(|data| network.check(data).is_ok())
        .context("it takes neither images nor vectors")?;
    let extractor = match network.build(&data, Device::Cpu) {
        Err(error) if error.is::<Unavailable>() => return report.skip("its weights cannot be downloaded"),
        extractor => extractor?,
    };
    let features = |count: i64| extractor.all_features(&data.train.samples.narrow(0, 0, count), Device::Cpu);
    let well_formed = report.run(Check::WellFormed, || {
        let features = features(3);
        ensure!(
            matches!(features.size()[..], [3, _]) && is_finite(&features),
            "3 samples have features of {:?}",
            features.size()
        );
        Ok(())
    });
    if well_formed && report.run(Check::Repeats, || same(&features(2), &features(2), "two passes differ")) {
        report.run(Check::Independent, || {
            same(&features(1).get(0), &features(3).get(0), "a sample's features change with its batch")
        });
    }
    Ok(())
}

fn same(a: &Tensor, b: &Tensor, fault: &str) -> Result<()> {
    ensure!(a.allclose(b, 0.0, 1e-4 * a.abs().max().double_value(&[]), false), "{fault}");
    Ok(())
}

pub fn check_metric(subject: &Subject, report: &mut Report) -> Result<()> {
    let (metric, real) = (subject.spec::<dyn tagged::Metric>(&json!({}))?, blobs(0));
    let spec = EvalSpec { metrics: vec![metric.clone()], samples: COUNT, ..EvalSpec::default() };
    if let Err(refusal) = evaluator::check(&spec, &real) {
        return report.skip(&format!("{refusal:#}"));
    }
    let score = |samples: &Tensor| Evaluator::new(&spec, &real, Device::Cpu)?.score(samples);
    let (good, bad) = (blobs(1).train.samples, blobs(1).train.samples * 0.05 + 9.0);
    let well_formed = report.run(Check::WellFormed, || {
        let scores = score(&good)?;
        ensure!(
            metric.ranks().iter().any(|(name, _)| scores.contains_key(*name)),
            "it gives none of the scores that it ranks"
        );
        Ok(())
    });
    let repeats = || {
        ensure!(score(&good)? == score(&good)?, "the same samples get two scores");
        Ok(())
    };
    if well_formed && report.run(Check::Repeats, repeats) {
        report.run(Check::Orders, || {
            let (good, bad) = (score(&good)?, score(&bad)?);
            for (name, direction) in
                metric.ranks().into_iter().filter(|(name, _)| good.contains_key(*name) && bad.contains_key(*name))
            {
                let (good, bad) = (good[name], bad[name]);
                let lead = if direction == Direction::Lower { bad - good } else { good - bad };
                ensure!(
                    lead > -0.05,
                    "`{name}` is better {direction}, and gives real samples {good:.3} and a far blob {bad:.3}"
                );
            }
            Ok(())
        });
    }
    Ok(())
}

/// Three unit Gaussians, one on each axis.
fn blobs(seed: u64) -> Dataset {
    let samples = Blobs::centres().repeat([COUNT / 3, 1]) + stream(seed, "blobs", Device::Cpu).normal(&[COUNT, 3]);
    Dataset { modes: Some(Arc::new(Blobs)), ..with_classes(Dataset::new(samples)) }
}

struct Blobs;

impl Blobs {
    fn centres() -> Tensor {
        Tensor::eye(3, (Kind::Double, Device::Cpu)) * 8.0
    }
}

impl Modes for Blobs {
    fn shares(&self) -> Vec<f64> {
        vec![1.0 / 3.0; 3]
    }

    fn nearest(&self, samples: &Tensor) -> (Tensor, Tensor) {
        let (distances, modes) =
            Tensor::cdist(&samples.to_kind(Kind::Double), &Self::centres(), 2.0, None).min_dim(1, false);
        (modes, distances / 4.0)
    }
}
