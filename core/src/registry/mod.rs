//! Every plugin that is linked into the program.

mod plugin;

use anyhow::{Result, bail};
pub use plugin::{Fallback, Plugin};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::options;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident($name:literal): $spec:path),* $(,)?) => {
        /// What a plugin is for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $($(#[$doc])* $kind),*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// Its name in messages.
            pub fn name(self) -> &'static str {
                match self {
                    $(Kind::$kind => $name),*
                }
            }
        }

        /// Each kind's spec trait, made readable from `{type: name, ...}`. [`plugin!`](crate::plugin) implements these.
        pub mod tagged {
            $(
                $(#[$doc])*
                #[typetag::serde(tag = "type")]
                pub trait $kind: $spec + Send + Sync {}

                impl super::OfKind for dyn $kind {
                    const KIND: super::Kind = super::Kind::$kind;

                    fn name(&self) -> &'static str {
                        self.typetag_name()
                    }
                }
            )*
        }
    };
}

kinds! {
    /// The two players' losses.
    Objective("objective"): crate::objective::ObjectiveSpec,
    /// A term added to any objective's loss.
    Regularizer("regularizer"): crate::objective::RegularizerSpec,
    /// The rule that turns a gradient into a move.
    Sampler("sampler"): crate::sampler::SamplerSpec,
    /// The order in which the players take their gradients and move.
    Update("update"): crate::update::UpdateRuleSpec,
    /// The network that makes samples.
    Generator("generator"): crate::model::GeneratorSpec,
    /// The network that scores samples.
    Critic("critic"): crate::model::CriticSpec,
    /// How classes enter the score.
    Head("head"): crate::head::LabelHead,
    /// A random change to all that the critic sees.
    Augmentation("augmentation"): crate::augment::AugmentationSpec,
    /// A source of real samples.
    Data("data"): crate::data::DataSpec,
    /// A score of generated samples.
    Metric("metric"): crate::eval::Metric,
    /// The network whose features the metrics compare.
    Features("features"): crate::eval::FeaturesSpec,
}

/// Ties a spec trait to its [`Kind`].
pub trait OfKind {
    /// The kind.
    const KIND: Kind;

    /// The name that this plugin is registered under.
    fn name(&self) -> &'static str;
}

/// A registered plugin.
pub struct Entry {
    /// What it is for.
    pub kind: Kind,
    /// What a spec calls it.
    pub name: &'static str,
    /// Gives the JSON Schema of the options that it declares.
    pub own_options: fn() -> Value,
    /// Its default rules, as YAML.
    pub recommends: &'static str,
}

inventory::collect!(Entry);

impl Entry {
    /// The JSON Schema of all its options, whose `description` is its doc comment.
    pub fn describe(&self) -> Value {
        let mut schema = (self.own_options)();
        self.common_options().into_iter().for_each(|(name, option)| schema["properties"][name] = option);
        schema
    }

    /// The options that the engine gives every plugin of its kind, less any whose name it uses itself.
    fn common_options(&self) -> Vec<(String, Value)> {
        let mut common = match self.kind {
            Kind::Regularizer => schema_of::<RegularizerOptions>(),
            Kind::Critic => schema_of::<CriticOptions>(),
            _ => return Vec::new(),
        };
        let (own, Value::Object(common)) = ((self.own_options)(), common["properties"].take()) else {
            return Vec::new();
        };
        common.into_iter().filter(|(name, _)| own["properties"].get(name).is_none()).collect()
    }
}

options! {
    /// What every regularizer takes.
    pub struct RegularizerOptions {
        /// It joins one in this many of its player's updates, with this many times its weight.
        #[schemars(range(min = 1, max = 1_000_000))]
        every: u64 = 1,
    }
}

options! {
    /// What every critic takes.
    pub struct CriticOptions {
        /// How many samples of one kind are joined, along their last axis, into one input (PacGAN; Lin and others,
        /// 2018). It must divide `train.batch`.
        #[schemars(range(min = 1, max = 1024))]
        pack: i64 = 1,
    }
}

/// The plugins of one kind, by name.
pub fn entries(kind: Kind) -> Vec<&'static Entry> {
    let mut entries: Vec<_> = inventory::iter::<Entry>().filter(|entry| entry.kind == kind).collect();
    entries.sort_by_key(|entry| entry.name);
    entries
}

/// The plugin of this kind and name, in any letter case.
pub fn find(kind: Kind, name: &str) -> Option<&'static Entry> {
    inventory::iter::<Entry>().find(|entry| entry.kind == kind && entry.name.eq_ignore_ascii_case(name))
}

/// Fails if two plugins of a kind share a name.
pub fn check_names() -> Result<()> {
    for &kind in Kind::ALL {
        if let Some(pair) = entries(kind).windows(2).find(|pair| pair[0].name == pair[1].name) {
            bail!("two {} plugins are both named `{}`; rename one of them", kind.name(), pair[0].name);
        }
    }
    Ok(())
}

/// The JSON Schema of `T`, with no references. A plugin's place in it is `{"x-plugin": kind}`.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
