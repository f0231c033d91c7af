//! The plugin being checked, with its options.

use std::path::Path;

use ganzoo_core::anyhow::{Context, Result, ensure};
use ganzoo_core::registry::{self, Entry, Kind, OfKind, Plugin};
use ganzoo_core::serde::de::DeserializeOwned;
use ganzoo_core::serde_json::{Value, json};
use ganzoo_core::spec::nearest;
use ganzoo_engine::spec::Draft;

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

        let entries = Kind::ALL.iter().filter_map(|&kind| registry::find(kind, name));
        let (fitting, others): (Vec<_>, Vec<_>) = entries.partition(|entry| {
            let mut options = block.as_object().into_iter().flat_map(|options| options.keys());
            options.all(|option| option == "type" || entry.describe()["properties"].get(option).is_some())
        });
        // If none has all these options, building one says which is wrong.
        let entries = if fitting.is_empty() { others } else { fitting };
        let names = Kind::ALL.iter().flat_map(|&kind| registry::entries(kind)).map(|entry| entry.name);
        ensure!(!entries.is_empty(), "no plugin is named `{name}`; {}", nearest(name, names));
        Ok(entries.into_iter().map(|entry| Self::new(entry, &block)).collect())
    }

    /// The plugin of `entry`, with the options of `block`.
    pub fn new(entry: &Entry, block: &Value) -> Self {
        let mut options = json!({});
        for (option, schema) in entry.describe()["properties"].as_object().into_iter().flatten() {
            options[option] = schema["default"].clone();
        }
        for (option, value) in block.as_object().into_iter().flatten() {
            options[option] = value.clone();
        }
        options["type"] = json!(entry.name);
        make_steps_absolute(&mut options);
        Self { kind: entry.kind, name: entry.name, options }
    }

    /// Whether it reads a file, and none is named.
    pub fn lacks_path(&self) -> bool {
        self.options["path"] == ""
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
