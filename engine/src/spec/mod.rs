//! The description of a run.
//!
//! A [`Draft`] is a spec as the user wrote it. Resolving it checks every key and fills in every default, which gives a
//! [`Spec`].

pub mod defaults;

mod blocks;
mod conflicts;
mod draft;
mod problem;
mod validate;
mod yaml;

use std::collections::BTreeMap;

use anyhow::Result;
pub use blocks::{Chains, EvalSpec, Labels, Precision, RealSplit, Speed, Train};
pub use draft::{Draft, Peers};
use ganzoo_core::game::Turn;
use ganzoo_core::spec::{FilePath, Migration, nearest};
use ganzoo_core::update::Stage;
pub use problem::{Problem, Problems};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use ganzoo_core::registry::{Plugin, tagged};

/// A run, with nothing left out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The real samples.
    pub data: Plugin<dyn tagged::Data>,
    /// The network that makes samples.
    pub generator: Plugin<dyn tagged::Generator>,
    /// The network that scores them.
    pub critic: Plugin<dyn tagged::Critic>,
    /// The two players' losses.
    pub objective: Plugin<dyn tagged::Objective>,
    /// Terms added to either player's loss.
    #[serde(default)]
    pub regularizers: Vec<Plugin<dyn tagged::Regularizer>>,
    /// Random changes to all that the critic sees.
    #[serde(default)]
    pub augment: Vec<Plugin<dyn tagged::Augmentation>>,
    /// How the generators move.
    pub sampler: Plugin<dyn tagged::Sampler>,
    /// How the critics move. Unless it names a sampler, it follows `sampler` in all but `lr`.
    pub critic_sampler: Plugin<dyn tagged::Sampler>,
    /// The order in which the players take their gradients and move.
    #[serde(default)]
    pub update: Plugin<dyn tagged::Update>,
    /// How many of each player there are.
    #[serde(default)]
    pub chains: Chains,
    /// How the data's classes are used. Left out, they are not.
    #[serde(default)]
    pub labels: Option<Labels>,
    /// The folder of another run, whose networks this one starts from. They are also its default networks.
    #[serde(default)]
    pub init: Option<FilePath>,
    /// The length and rhythm of the run.
    #[serde(default)]
    pub train: Train,
    /// When and how the run is scored.
    #[serde(default)]
    pub eval: EvalSpec,
    /// How the arithmetic is run.
    #[serde(default)]
    pub speed: Speed,
    /// The source of all randomness in training.
    #[serde(default)]
    pub seed: u64,
    /// `auto`, `cpu`, `cuda` or `cuda:N`. `auto` takes a GPU if there is one, unless the model is small.
    #[serde(default = "auto")]
    #[schemars(extend("format" = "device"))]
    pub device: String,
    /// The steps that were resolved from a share of `train.steps`, by their dotted keys.
    #[serde(skip)]
    pub shares: BTreeMap<String, String>,
}

fn auto() -> String {
    "auto".into()
}

/// Brings a spec that an earlier release took or wrote up to date.
pub fn migrate(tree: &mut Value) {
    inventory::iter::<Migration>().for_each(|Migration(change)| change(tree));
}

impl Spec {
    /// Reads a resolved spec, which any release may have written.
    pub fn from_stored(mut tree: Value) -> Result<Self> {
        migrate(&mut tree);
        Ok(serde_json::from_value(tree)?)
    }

    /// The stages of a generator step.
    pub fn stages(&self) -> Vec<Stage> {
        self.update.stages(self.train.critic_steps)
    }

    /// How many gradients the critic takes in a generator step. It is `train.critic_steps`, unless the update rule adds some.
    pub fn critic_updates_per_step(&self) -> u64 {
        gradients_in(&self.stages(), Turn::Critic)
    }

    /// The spec as a tree.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a spec is plain data")
    }

    /// The spec as a file that resolves to itself.
    pub fn to_yaml(&self) -> Result<String> {
        Ok(serde_saphyr::to_string(&self.to_value())?)
    }

    /// Whether the dotted `key` is one of its settings, with or without a value.
    pub fn has(&self, key: &str) -> bool {
        let tree = self.to_value();
        let child = |parent, name: &str| match index_in(parent, name) {
            Some(index) => parent.get(index),
            None => parent.get(name.to_lowercase().replace('-', "_")),
        };
        key.split('.').try_fold(&tree, child).is_some()
    }

    /// The dotted keys whose values differ from those of `other`.
    pub fn differences(&self, other: &Spec) -> Vec<String> {
        let mut keys = Vec::new();
        differences("", &self.to_value(), &other.to_value(), &mut keys);
        keys
    }
}

/// How many gradients a player takes in these stages.
pub(crate) fn gradients_in(stages: &[Stage], turn: Turn) -> u64 {
    stages.iter().filter(|stage| [Stage::Update(turn), Stage::Gradient(turn)].contains(stage)).count() as u64
}

fn differences(path: &str, a: &Value, b: &Value, keys: &mut Vec<String>) {
    match (a, b) {
        (Value::Object(fields), Value::Object(_)) if a["type"] == b["type"] => {
            fields.iter().for_each(|(key, value)| differences(&join(path, key), value, &b[key], keys));
        }
        _ if a != b => keys.push(path.into()),
        _ => {}
    }
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

/// The name in a plugin's block, which may be a bare name.
pub fn type_name(block: &Value) -> Option<&str> {
    block.as_str().or_else(|| block["type"].as_str())
}

/// The item of a list that `name` stands for: its number, or the name of its plugin.
fn index_in(list: &Value, name: &str) -> Option<usize> {
    let plain = |text: &str| text.to_lowercase().replace('-', "_");
    let items = list.as_array()?;
    let named = || items.iter().position(|item| type_name(item).is_some_and(|own| plain(own) == plain(name)));
    name.parse().ok().filter(|index| *index < items.len()).or_else(named)
}

/// Turns a bare name, or nothing, into a block.
fn as_block(value: &mut Value) -> &mut serde_json::Map<String, Value> {
    match value {
        Value::Object(_) => {}
        Value::String(name) => *value = serde_json::json!({"type": name}),
        _ => *value = serde_json::json!({}),
    }
    value.as_object_mut().expect("it was just made a block")
}
