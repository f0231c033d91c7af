//! Reading YAML within limits, with the line of every key.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};

use super::join;

/// The largest spec file.
pub const MAX_BYTES: u64 = 1 << 20;
pub const MAX_DEPTH: usize = 32;
/// Values, counting each that an alias repeats.
const MAX_NODES: usize = 100_000;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: MAX_NODES, max_total_scalar_bytes: 16 << 20 },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
        // As text, `.nan` is reported with the other faults.
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| anyhow!("{}", error.without_snippet()))
}

/// The line of each key and list item, by its dotted path in lower case.
pub fn lines(text: &str) -> Result<BTreeMap<String, u64>> {
    let mut lines = BTreeMap::new();
    parse::<Outline>(text)?.flatten("", &mut lines);
    Ok(lines)
}

/// Each child's name, line and own outline.
#[derive(Default)]
struct Outline(Vec<(String, u64, Outline)>);

impl Outline {
    fn flatten(self, path: &str, lines: &mut BTreeMap<String, u64>) {
        for (name, line, children) in self.0 {
            let path = join(path, &name.to_lowercase());
            children.flatten(&path, lines);
            lines.insert(path, line);
        }
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Outline::default())
    }
}

macro_rules! leaves {
    ($($method:ident($($type:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<Outline, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Outline {
    type Value = Outline;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any YAML")
    }

    leaves!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Outline, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Outline>>()? {
            self.0.push((self.0.len().to_string(), item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Outline, A::Error> {
        while let Some((key, children)) = entries.next_entry::<Spanned<Value>, Outline>()? {
            let name = key.value.as_str().map_or_else(|| key.value.to_string(), str::to_owned);
            self.0.push((name, key.referenced.line(), children));
        }
        Ok(self)
    }
}
