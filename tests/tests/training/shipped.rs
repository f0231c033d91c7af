//! Every file under `specs/`, on small generated data.

use std::collections::BTreeSet;

use ganzoo_core::data::Dataset;
use ganzoo_core::tch::Device;
use ganzoo_engine::spec::Draft;
use ganzoo_tests::root;
use serde_json::Value;
use walkdir::WalkDir;

use crate::fixtures::{images, learn, trainer_of};

/// The spec's own data if that is built in, and else noise of the same shape with enough labels.
fn stand_in(draft: &Draft) -> Dataset {
    let source = draft.data().unwrap();
    match source.name() {
        "ring" | "grid" | "clusters" | "subspaces" => source.load().unwrap(),
        "mnist" | "fashion-mnist" | "idx" => images([40, 28, 28, 1], 10),
        _ => images([40, 32, 32, 3], 10),
    }
}

/// The grid's combinations and the named variants, on each data set, or else the spec's one run.
fn runs(base: Draft) -> Vec<Draft> {
    let block = |key: &str| base.get("compare").and_then(|it| it[key].as_object().cloned()).unwrap_or_default();
    let with = |mut draft: Draft, (key, value): (&String, &Value)| {
        draft.apply(key, value, "compare");
        draft
    };
    let (grid, variants) = (block("grid"), block("variants"));
    let mut runs = Vec::from_iter((!grid.is_empty() || variants.is_empty()).then(|| base.clone()));
    for (key, values) in &grid {
        let crossed =
            |run: &Draft| Vec::from_iter(values.as_array().unwrap().iter().map(|it| with(run.clone(), (key, it))));
        runs = runs.iter().flat_map(crossed).collect();
    }
    runs.extend(variants.values().map(|settings| settings.as_object().into_iter().flatten().fold(base.clone(), with)));
    let datasets = block("datasets");
    let on_each = |run: &Draft| {
        Vec::from_iter(datasets.values().map(|it| it.as_object().into_iter().flatten().fold(run.clone(), with)))
    };
    if datasets.is_empty() { runs } else { runs.iter().flat_map(on_each).collect() }
}

#[test]
fn every_shipped_spec_trains() {
    let files = WalkDir::new(root().join("specs")).into_iter().flatten();
    let mut tried = BTreeSet::new();
    for file in files.filter(|file| file.path().extension().is_some_and(|ending| ending == "yaml")) {
        for mut run in runs(Draft::read(file.path()).unwrap()) {
            run.check().unwrap_or_else(|problems| panic!("{problems}"));
            let counted = run.get("labels").is_some_and(|labels| !labels["count"].is_null());
            let smaller = ["train={batch: 2, critic_steps: 1}", "eval={metrics: [], features: null}", "seed=0"];
            let smaller = smaller.into_iter().chain(counted.then_some("labels.count=20"));
            smaller.for_each(|setting| run.set(setting).unwrap());
            let data = stand_in(&run);
            let spec = run.resolve(&data).unwrap_or_else(|problems| panic!("{problems}"));
            if tried.insert(spec.to_yaml().unwrap()) {
                learn(&mut trainer_of(&run, &data, Device::Cpu), 2);
            }
        }
    }
    assert!(!tried.is_empty());
}
