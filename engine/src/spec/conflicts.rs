//! Faults between blocks that are each valid alone.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Labels, Spec};
use crate::evaluator;
use crate::run::unfamiliar_samples;
use crate::train::{CriticModel, GeneratorModel, class_count, labelled_rows};
use ganzoo_core::data::Dataset;
use ganzoo_core::nn::NormKind;
use ganzoo_core::registry::{Plugin, tagged};

/// A dotted key, and what is wrong with it.
type Conflict = (String, String);

/// Every conflict. Those that need the data are looked for only if it is given.
pub(super) fn find(tree: &Value, data: Option<&Dataset>) -> Vec<Conflict> {
    let objective: Option<Plugin<dyn tagged::Objective>> = read(&tree["objective"]);
    let faults = objective.iter().flat_map(|objective| objective.faults());
    let mut conflicts: Vec<Conflict> = faults.map(|(key, message)| (format!("objective.{key}"), message)).collect();
    let checks = [coupled_scores, labels, regularizers, packing, sampling, unfamiliar];
    conflicts.extend(checks.into_iter().filter_map(|check| check(tree)).map(|(key, message)| (key.into(), message)));
    if let Some((spec, data)) = read::<Spec>(tree).zip(data) {
        conflicts.extend(with_data(&spec, data));
    }
    conflicts
}

fn read<T: DeserializeOwned>(block: &Value) -> Option<T> {
    T::deserialize(block).ok()
}

fn coupled_scores(tree: &Value) -> Option<(&'static str, String)> {
    let norm = read::<Plugin<dyn tagged::Critic>>(&tree["critic"])?.norm();
    if norm == NormKind::ConditionalBatch {
        return Some((
            "critic.norm",
            "conditional batch norm is for generators; a critic takes classes through `labels.head`".into(),
        ));
    }
    let objective = read::<Plugin<dyn tagged::Objective>>(&tree["objective"]).map(|it| (it.name(), it.needs()));
    let regularizers: Vec<Plugin<dyn tagged::Regularizer>> = read(&tree["regularizers"]).unwrap_or_default();
    let mut all = objective.into_iter().chain(regularizers.iter().map(|it| (it.name(), it.needs())));
    let (name, _) = all.find(|(_, needs)| needs.independent_scores && norm.uses_batch_statistics())?;
    let reason = "needs each sample's own gradient, and batch norm mixes the samples of a batch";
    Some(("critic.norm", format!("`{name}` {reason}; use layer norm (`norm: layer`)")))
}

fn labels(tree: &Value) -> Option<(&'static str, String)> {
    let labels: Labels = read::<Option<Labels>>(&tree["labels"])??;
    let head = labels.head.name();
    if labels.head.reads_classes() && (!labels.conditional || labels.count.is_some()) {
        return Some((
            "labels.head",
            format!("a {head} head needs `conditional: true` and every label, so no `count`"),
        ));
    }
    let objective: Plugin<dyn tagged::Objective> = read(&tree["objective"])?;
    (labels.head.changes_score() && objective.bypasses_score()).then(|| {
        ("labels.head", format!("a {head} head changes the critic's score, which `{}` does not read", objective.name()))
    })
}

fn regularizers(tree: &Value) -> Option<(&'static str, String)> {
    let all: Vec<Plugin<dyn tagged::Regularizer>> = read(&tree["regularizers"])?;
    all.iter().enumerate().find_map(|(index, regularizer)| {
        let name = regularizer.name();
        if all[..index].iter().any(|earlier| earlier.name() == name) {
            return Some(("regularizers", format!("`{name}` is listed twice")));
        }
        (regularizer.reads_logits() && tree["labels"].is_null())
            .then(|| ("regularizers", format!("`{name}` reads the critic's classes, so it needs a `labels` block")))
    })
}

fn packing(tree: &Value) -> Option<(&'static str, String)> {
    let pack =
        read::<Plugin<dyn tagged::Critic>>(&tree["critic"]).map(|critic| critic.pack()).filter(|&pack| pack > 1)?;
    if !tree["labels"].is_null() {
        return Some(("critic.pack", "a pack of samples has no one class, so it cannot be used with `labels`".into()));
    }
    let batch = tree["train"]["batch"].as_i64().filter(|batch| batch % pack != 0)?;
    Some(("critic.pack", format!("it must divide `train.batch`, which is {batch}")))
}

fn sampling(tree: &Value) -> Option<(&'static str, String)> {
    let rule: Plugin<dyn tagged::Update> = read(&tree["update"])?;
    let samplers = ["sampler", "critic_sampler"].map(|key| read::<Plugin<dyn tagged::Sampler>>(&tree[key]));
    let sampler = samplers.into_iter().flatten().find(|sampler| sampler.keeping().is_some())?;
    let (name, reason) = (rule.name(), rule.spoils_sampling()?);
    Some(("update", format!("`{name}` cannot be used with `{}`, since {reason}", sampler.name())))
}

fn unfamiliar(tree: &Value) -> Option<(&'static str, String)> {
    (!tree["eval"]["unfamiliar"].is_null() && tree["labels"].is_null())
        .then(|| ("eval.unfamiliar", "it tests the critic's classes, so it needs a `labels` block".into()))
}

fn with_data(spec: &Spec, data: &Dataset) -> Vec<Conflict> {
    let (shape, classes) = (data.shape(), class_count(spec, &data.classes));
    let labels = labelled_rows(spec, data).err();
    let generator = GeneratorModel::new(spec, shape, classes).err().filter(|_| labels.is_none());
    let critic = CriticModel::new(spec, shape, classes).err();
    let eval = evaluator::check(&spec.eval, data).err();
    let mut errors = vec![("labels", labels), ("generator", generator), ("critic", critic), ("eval", eval)];
    errors.push(("eval.unfamiliar", unfamiliar_samples(spec, data).err()));
    errors.extend(spec.augment.iter().map(|augmentation| ("augment", augmentation.check(shape).err())));
    errors.extend(spec.regularizers.iter().map(|regularizer| ("regularizers", regularizer.check(shape).err())));
    errors.into_iter().filter_map(|(key, error)| Some((key.into(), format!("{:#}", error?)))).collect()
}
