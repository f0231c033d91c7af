//! The plugin being checked, with its options.

use std::path::Path;

use ganzoo_core::anyhow::{Context, Result, bail};
use ganzoo_core::registry::{self, Kind, OfKind, Plugin};
use ganzoo_core::serde::de::DeserializeOwned;
use ganzoo_core::serde_json::{Value, json};
use ganzoo_core::spec::{Draft, nearest};

use crate::KINDS;

/// The length of the run that steps such as `50%` are shares of.
pub const STEPS: u64 = 1000;
const KEY: &str = "plugin";

pub struct Subject {
    pub kind: Kind,
    pub name: &'static str,
    /// Every option, as it was written or by default.
    options: Value,
}

impl Subject {
    /// Each plugin that `written` names. Two kinds may share a name.
    pub fn find(written: &str) -> Result<Vec<Self>> {
        let mut draft = empty_draft()?;
        draft.set(&format!("{KEY}={written}"))?;
        let block = draft.get(KEY).cloned().unwrap_or_default();
        let name = block.as_str().or(block["type"].as_str());
        let name = name.with_context(|| format!("`{written}` is neither a name nor a block with a `type`"))?;

        let subjects = KINDS.iter().filter_map(|&kind| registry::find(kind, name)).map(|entry| {
            let mut options = json!({});
            for (option, schema) in (entry.describe)()["properties"].as_object().into_iter().flatten() {
                options[option] = schema["default"].clone();
            }
            for (option, value) in block.as_object().into_iter().flatten() {
                options[option] = value.clone();
            }
            options["type"] = json!(entry.name);
            make_steps_absolute(&mut options);
            Self { kind: entry.kind, name: entry.name, options }
        });
        let subjects: Vec<Self> = subjects.collect();
        if !subjects.is_empty() {
            return Ok(subjects);
        }
        if let Some(other) = Kind::ALL.iter().find(|&&kind| registry::find(kind, name).is_some()) {
            bail!("`{name}` is a {} plugin; there are checks for objectives, regularizers and samplers", other.name());
        }
        let names = KINDS.into_iter().flat_map(registry::entries).map(|entry| entry.name);
        bail!("no objective, regularizer or sampler is named `{name}`; {}", nearest(name, names))
    }

    /// Whether it has this option.
    pub fn has(&self, option: &str) -> bool {
        self.options.get(option).is_some()
    }

    /// Its spec, with those of `changes` that it has an option for.
    pub fn spec<T: OfKind + ?Sized>(&self, changes: &Value) -> Result<Plugin<T>>
    where
        Plugin<T>: DeserializeOwned,
    {
        let mut draft = empty_draft()?;
        draft.apply(self.kind.name(), &self.options, KEY);
        for (option, value) in changes.as_object().into_iter().flatten().filter(|(option, _)| self.has(option)) {
            draft.apply(&format!("{}.{option}", self.kind.name()), value, KEY);
        }
        Ok(draft.block(self.kind.name())?)
    }
}

fn empty_draft() -> Result<Draft> {
    Draft::parse("", "verify", Path::new(""))
}

fn make_steps_absolute(value: &mut Value) {
    if let Some(share) = value.as_str().and_then(|text| text.strip_suffix('%')?.trim().parse::<f64>().ok()) {
        *value = json!((share / 100.0 * STEPS as f64).ceil());
    } else if let Some(block) = value.as_object_mut() {
        block.values_mut().for_each(make_steps_absolute);
    }
}
