//! Every metric and every feature network, on the CPU and on the GPU.

use std::path::Path;

use ganzoo_core::anyhow::{Context, Result, bail};
use ganzoo_core::data::Dataset;
use ganzoo_core::registry::{self, Kind};
use ganzoo_core::tch::Device;
use ganzoo_engine::evaluator::{self, Evaluator};
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::EvalSpec;
use serde_json::{Value, json};

use crate::fixtures;
use crate::table::{Skipped, Table, gap, score_gap, skip_if_unavailable};

/// A score that counts neighbours moves by a whole sample when rounding tips one over.
const SCORE_LIMIT: f64 = 2e-2;
const FEATURE_LIMIT: f64 = 1e-3;
const FEATURE_SAMPLES: i64 = 4;

fn spec(block: Value) -> Result<EvalSpec> {
    let mut draft = Draft::parse("", "check", Path::new(""))?;
    draft.apply("eval", &block, "eval");
    Ok(draft.block("eval")?)
}

/// Real data, other samples like it, and the feature network that scores them.
fn settings() -> Result<[(Dataset, Dataset, &'static str); 2]> {
    let mixture = Draft::parse("data: {type: ring, count: 200}", "check", Path::new(""))?.data()?.load()?;
    let blurred = Dataset::new(
        &mixture.train.samples
            + fixtures::vectors(1).train.samples.narrow(1, 0, 2).repeat([2, 1]).narrow(0, 0, 200) * 0.05,
    );
    Ok([(mixture, blurred, "standardized"), (fixtures::images(0, 16), fixtures::images(1, 16), "classifier")])
}

pub fn check_metrics(table: &mut Table, gpu: Device) {
    for metric in registry::entries(Kind::Metric) {
        table.run("metrics", metric.name, || {
            let mut gaps = Vec::new();
            for (real, fake, features) in settings()? {
                let spec =
                    spec(json!({"metrics": [metric.name], "features": features, "samples": fake.train.count()}))?;
                if evaluator::check(&spec, &real).is_ok() {
                    let score = |device| -> Result<Value> {
                        let evaluator = Evaluator::new(&spec, &real, device)?;
                        evaluator.floor()?;
                        Ok(json!(evaluator.score_with_classes(&fake.train.samples, fake.train.labels.as_ref())?))
                    };
                    // The GPU goes first, or it would find its statistics of the real samples in the cache.
                    let found = score(gpu)?;
                    gaps.push(score_gap(&score(Device::Cpu)?, &found, SCORE_LIMIT)?);
                }
            }
            gaps.into_iter().reduce(f64::max).context("it takes neither a mixture nor images with classes")
        });
    }
}

/// `weights` holds `NAME=FILE` for the networks that need a file.
pub fn check_features(table: &mut Table, gpu: Device, weights: &[String]) {
    for entry in registry::entries(Kind::Features) {
        table.run("feature networks", entry.name, || {
            let mut block = json!({"type": entry.name});
            if let Some(file) = weights.iter().find_map(|pair| pair.strip_prefix(entry.name)?.strip_prefix('=')) {
                block["path"] = json!(file);
            }
            let network = match spec(json!({"features": block})) {
                Err(error) if block.get("path").is_none() && error.to_string().contains("needs a path") => {
                    bail!(Skipped("it needs a file; name one with --weights".into()))
                }
                spec => spec?.features.context("the block names a network")?,
            };
            let data =
                [fixtures::images(0, 16), fixtures::vectors(0)].into_iter().find(|data| network.check(data).is_ok());
            let data = data.context("it takes neither images nor vectors")?;
            let samples = data.train.samples.narrow(0, 0, FEATURE_SAMPLES);
            let features = |device| {
                network.build(&data, device).map(|it| it.all_features(&samples, device)).map_err(skip_if_unavailable)
            };
            gap("a feature", &features(Device::Cpu)?, &features(gpu)?, 1e-30, FEATURE_LIMIT)
        });
    }
}
