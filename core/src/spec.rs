//! What a plugin needs to take part in a spec.

use std::borrow::Cow;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// A path in a spec. Resolving makes it absolute, from the spec file's folder. If its default is empty, it is required.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FilePath(pub PathBuf);

impl Deref for FilePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl JsonSchema for FilePath {
    fn schema_name() -> Cow<'static, str> {
        "path".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "path"})
    }
}

/// Advice for a name that is not among `valid`: the nearest one, and all of them if it is not close.
pub fn nearest<'a>(name: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    let (name, valid): (String, Vec<&str>) =
        (name.to_lowercase().chars().take(64).collect(), valid.into_iter().collect());
    let likeness = |other: &str| strsim::jaro_winkler(&name, &other.to_lowercase());
    match valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        None => "there are none to choose from".into(),
        Some(best) if likeness(best) > 0.8 => format!("did you mean `{best}`?"),
        Some(best) => format!("the nearest is `{best}`, of: {}", valid.join(", ")),
    }
}

/// Brings a spec of an earlier release up to date, where a plugin has taken over some of its keys.
pub struct Migration(pub fn(&mut serde_json::Value));

inventory::collect!(Migration);
