//! A plugin's place in a spec.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{CriticOptions, Kind, OfKind, RegularizerOptions, find, tagged};

/// A plugin's spec, with its options set.
pub struct Plugin<T: ?Sized> {
    spec: Arc<T>,
    /// The options that every plugin of its kind takes.
    common: Map<String, Value>,
}

/// The plugin of a kind that stands in where a spec names none, whatever the data.
pub struct Fallback(pub Kind, pub &'static str);

inventory::collect!(Fallback);

impl<T: OfKind + ?Sized> Plugin<T> {
    /// A spec that need not be registered.
    pub fn new(spec: Arc<T>) -> Self {
        Self { spec, common: Map::new() }
    }

    /// The name that it is registered under.
    pub fn name(&self) -> &'static str {
        self.spec.name()
    }

    fn common<Options: DeserializeOwned + Default>(&self) -> Options {
        serde_json::from_value(self.common.clone().into()).unwrap_or_default()
    }
}

impl Plugin<dyn tagged::Regularizer> {
    /// Its [`RegularizerOptions::every`].
    pub fn every(&self) -> u64 {
        self.common::<RegularizerOptions>().every
    }
}

impl Plugin<dyn tagged::Critic> {
    /// Its [`CriticOptions::pack`].
    pub fn pack(&self) -> i64 {
        self.common::<CriticOptions>().pack
    }
}

impl<T: OfKind + ?Sized> Default for Plugin<T>
where
    Box<T>: DeserializeOwned,
{
    fn default() -> Self {
        let fallback = inventory::iter::<Fallback>().find(|fallback| fallback.0 == T::KIND);
        let plugin = fallback.and_then(|Fallback(_, name)| Self::deserialize(json!(name)).ok());
        plugin.unwrap_or_else(|| panic!("this program links no default {} plugin", T::KIND.name()))
    }
}

impl<T: ?Sized> Clone for Plugin<T> {
    fn clone(&self) -> Self {
        Self { spec: self.spec.clone(), common: self.common.clone() }
    }
}

impl<T: ?Sized> Deref for Plugin<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.spec
    }
}

impl<T: OfKind + ?Sized> fmt::Debug for Plugin<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl<T: Serialize + ?Sized> Serialize for Plugin<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut block = serde_json::to_value(&*self.spec).map_err(S::Error::custom)?;
        self.common.iter().for_each(|(name, value)| block[name] = value.clone());
        block.serialize(serializer)
    }
}

/// From a block with a `type`, or from a bare name.
impl<'de, T: OfKind + ?Sized> Deserialize<'de> for Plugin<T>
where
    Box<T>: DeserializeOwned,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut block = match Value::deserialize(deserializer)? {
            Value::Object(block) => block,
            name => Map::from_iter([("type".into(), name)]),
        };
        let entry = block.get("type").and_then(Value::as_str).and_then(|name| find(T::KIND, name));
        let common = entry.iter().flat_map(|entry| entry.common_options()).map(|(name, mut option)| {
            let value = block.shift_remove(&name).unwrap_or_else(|| option["default"].take());
            (name, value)
        });
        let common = common.collect();
        let spec = serde_json::from_value::<Box<T>>(block.into()).map_err(D::Error::custom)?;
        Ok(Self { spec: spec.into(), common })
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
