//! Faults between blocks that are each valid alone.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Head, Labels, Spec};
use crate::data::Dataset;
use crate::eval;
use crate::nn::NormKind;
use crate::registry::{Plugin, tagged};
use crate::train::{CriticModel, GeneratorModel, class_count, labelled_rows};

type Conflict = (&'static str, String);

/// The key and the message of each conflict. Those that need the data are looked for only if it is given.
pub(super) fn find(tree: &Value, data: Option<&Dataset>) -> Vec<Conflict> {
    let mut conflicts = Vec::from_iter(coupled_scores(tree));
    conflicts.extend(read::<Labels>(&tree["labels"]).and_then(|labels| projection(&labels)));
    let regularizers: Vec<Plugin<dyn tagged::Regularizer>> = read(&tree["regularizers"]).unwrap_or_default();
    for (index, regularizer) in regularizers.iter().enumerate() {
        if regularizers[..index].iter().any(|earlier| earlier.name() == regularizer.name()) {
            conflicts.push(("regularizers", format!("`{}` is listed twice", regularizer.name())));
        }
    }
    if let Some((spec, data)) = read::<Spec>(tree).zip(data) {
        conflicts.extend(with_data(&spec, data));
    }
    conflicts
}

fn read<T: DeserializeOwned>(block: &Value) -> Option<T> {
    T::deserialize(block).ok()
}

fn coupled_scores(tree: &Value) -> Option<Conflict> {
    let norm = read::<Plugin<dyn tagged::Critic>>(&tree["critic"])?.norm();
    if norm == NormKind::ConditionalBatch {
        return Some(("critic.norm", "conditional batch norm is for generators; use `labels.head: projection`".into()));
    }
    let objective = read::<Plugin<dyn tagged::Objective>>(&tree["objective"]).map(|it| (it.name(), it.needs()));
    let regularizers: Vec<Plugin<dyn tagged::Regularizer>> = read(&tree["regularizers"]).unwrap_or_default();
    let mut all = objective.into_iter().chain(regularizers.iter().map(|it| (it.name(), it.needs())));
    let (name, _) = all.find(|(_, needs)| needs.independent_scores && norm.couples_batch())?;
    let reason = "needs each sample's own gradient, and batch norm mixes the samples of a batch";
    Some(("critic.norm", format!("`{name}` {reason}; use layer norm (`norm: layer`)")))
}

fn projection(labels: &Labels) -> Option<Conflict> {
    let message = "a projection head needs `conditional: true` and every label, so no `count`";
    (labels.head == Head::Projection && (!labels.conditional || labels.count.is_some()))
        .then(|| ("labels.head", message.into()))
}

fn with_data(spec: &Spec, data: &Dataset) -> Vec<Conflict> {
    let (shape, classes) = (data.shape(), class_count(spec, &data.classes));
    let labels = labelled_rows(spec, data).err();
    let generator = GeneratorModel::new(spec, shape, classes).err().filter(|_| labels.is_none());
    let critic = CriticModel::new(spec, shape, classes).err();
    let eval = eval::check(&spec.eval, data).err();
    let mut errors = vec![("labels", labels), ("generator", generator), ("critic", critic), ("eval", eval)];
    errors.extend(spec.augment.iter().map(|augmentation| ("augment", augmentation.check(shape).err())));
    errors.into_iter().filter_map(|(key, error)| Some((key, format!("{:#}", error?)))).collect()
}
