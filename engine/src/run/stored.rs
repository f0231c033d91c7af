//! A run's stored spec, made fit for today: for where its files lie now, and for another length.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_records::Summary;
use serde_json::{Value, json};

use super::{RunFolder, check_continues};
use crate::spec::{Draft, Spec};

/// The blocks that name files.
const WITH_PATHS: [&str; 3] = ["/data", "/eval/features", "/eval/unfamiliar"];

/// The spec that the run in `folder` goes on with once `change` has been made to it, and its data.
pub fn resume(folder: &RunFolder, change: impl Fn(Draft) -> Result<Draft>) -> Result<(Spec, Dataset)> {
    // What the stored spec leaves empty stays so, whatever today's rules recommend.
    let mut draft = Draft::read(&folder.spec_path())?.migrated().with_defaults(json!({}));
    for (key, path) in moved_files(&json!({"data": draft.get("data"), "eval": draft.get("eval")}), folder.path()) {
        draft.apply(&key, &json!(path), &key);
    }
    let (_, data) = change(draft.clone())?.load()?;
    let before = draft.resolve(&data)?;
    // A schedule that was a share of the run stays one, or a longer run would idle at its last, low rate.
    for (key, share) in shares(&before, &data, folder.path()).into_iter().filter(|(key, _)| before.has(key)) {
        draft.apply(&key, &json!(share), &key);
    }
    let spec = change(draft)?.resolve(&data)?;
    check_continues(&before, &spec)?;
    Ok((spec, data))
}

/// The dotted key and the new place of each file of `spec` that is gone, and that has moved along with the run.
fn moved_files(spec: &Value, run: &Path) -> Vec<(String, PathBuf)> {
    let before = Summary::read(run).ok().and_then(|summary| summary.folder);
    let Some((before, now)) = before.zip(run.canonicalize().ok()) else { return Vec::new() };
    let moved = |path: &Path| {
        let route = pathdiff::diff_paths(path, &before).filter(|_| path.is_absolute() && !path.exists())?;
        let place = route.components().fold(now.clone(), |place, part| match part {
            Component::ParentDir => place.parent().unwrap_or(&place).into(),
            part => place.join(part),
        });
        place.exists().then_some(place)
    };
    let entries = WITH_PATHS.into_iter().flat_map(|block| {
        let options = spec.pointer(block).and_then(Value::as_object).into_iter().flatten();
        options.map(move |(name, value)| (format!("{}.{name}", block[1..].replace('/', ".")), value))
    });
    entries.filter_map(|(key, value)| Some((key, moved(value.as_str()?.as_ref())?))).collect()
}

/// `spec`, with its files where they lie now.
pub fn relocated(spec: &Spec, run: &Path) -> Result<Spec> {
    let mut tree = spec.to_value();
    for (key, path) in moved_files(&tree, run) {
        *key.split('.').fold(&mut tree, |block, name| &mut block[name]) = json!(path);
    }
    Ok(serde_json::from_value(tree)?)
}

/// The steps of the run's `spec` that are shares of its length, by their dotted keys.
///
/// Where the run has no record of them, they are the steps that equal their default share.
fn shares(spec: &Spec, data: &Dataset, run: &Path) -> BTreeMap<String, String> {
    let recorded = Summary::read(run).map(|summary| summary.shares).unwrap_or_default();
    if !recorded.is_empty() {
        return recorded;
    }
    let tree = spec.to_value();
    let mut plain = json!({"train": {"steps": spec.train.steps}, "eval": {"features": tree["eval"]["features"]}});
    for key in ["data", "generator", "critic", "objective"] {
        plain[key] = tree[key].clone();
    }
    plain["sampler"] = json!(spec.sampler.name());
    plain["critic_sampler"] = json!(spec.critic_sampler.name());
    plain["labels"] = tree["labels"].clone();
    plain["regularizers"] = json!(spec.regularizers.iter().map(|it| it.name()).collect::<Vec<_>>());
    let by_default = Draft::parse(&plain.to_string(), "", Path::new("")).ok().and_then(|it| it.resolve(data).ok());
    let Some(by_default) = by_default else { return recorded };
    let default_tree = by_default.to_value();
    let is_default = |place: String| default_tree.pointer(&place) == tree.pointer(&place);
    by_default.shares.into_iter().filter(|(key, _)| is_default(format!("/{}", key.replace('.', "/")))).collect()
}
