//! Every plugin that is linked into the program.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use anyhow::{Result, bail};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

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
    /// A term added to any objective's critic loss.
    Regularizer("regularizer"): crate::objective::RegularizerSpec,
    /// The rule that turns a gradient into a move.
    Sampler("sampler"): crate::sampler::SamplerSpec,
    /// The network that makes samples.
    Generator("generator"): crate::model::GeneratorSpec,
    /// The network that scores samples.
    Critic("critic"): crate::model::CriticSpec,
    /// A random change to all that the critic sees.
    Augmentation("augmentation"): crate::augment::Augmentation,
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
    /// Gives the JSON Schema of its options, whose `description` is its doc comment.
    pub describe: fn() -> Value,
    /// Its [default rules](crate::spec::defaults), as YAML.
    pub recommends: &'static str,
}

inventory::collect!(Entry);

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

/// A plugin's spec, with its options set.
pub struct Plugin<T: ?Sized>(Arc<T>);

impl<T: OfKind + ?Sized> Plugin<T> {
    /// The name that it is registered under.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }
}

impl<T: ?Sized> Clone for Plugin<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Deref for Plugin<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: OfKind + ?Sized> fmt::Debug for Plugin<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl<T: Serialize + ?Sized> Serialize for Plugin<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: ?Sized> Deserialize<'de> for Plugin<T>
where
    Box<T>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<T>::deserialize(deserializer).map(|spec| Self(spec.into()))
    }
}

impl<T: OfKind + ?Sized> JsonSchema for Plugin<T> {
    fn schema_name() -> Cow<'static, str> {
        T::KIND.name().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "object"], "x-plugin": T::KIND.name()})
    }
}
