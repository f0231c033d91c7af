//! Checks a tree against a JSON Schema, reporting every fault and putting what is right into its plain form.

mod scalars;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Draft, Problem, Problems, as_block, join, nearest};
use crate::device::Request;
use ganzoo_core::registry::{self, Kind};

/// A value that is faulty, and has been reported.
struct Faulty;

pub(super) struct Checker<'a> {
    draft: &'a Draft,
    problems: Vec<Problem>,
    completing: bool,
    /// What percentages are shares of.
    pub steps: u64,
    /// The percentages that became steps, by key.
    pub shares: BTreeMap<String, String>,
}

impl<'a> Checker<'a> {
    pub fn new(draft: &'a Draft) -> Self {
        Self { draft, problems: Vec::new(), completing: false, steps: 0, shares: BTreeMap::new() }
    }

    /// Checks what is there, and removes what is faulty.
    pub fn prune(&mut self, value: &mut Value, schema: &Value, key: &str) {
        self.completing = false;
        let _ = self.check(value, schema, key);
    }

    /// Also fills in the schema's defaults, reports what is missing, and makes steps and paths absolute.
    pub fn complete(&mut self, value: &mut Value, schema: &Value, key: &str) {
        self.completing = true;
        let _ = self.check(value, schema, key);
    }

    pub fn report(&mut self, key: &str, message: String) {
        // A key that was dropped as faulty is not also missing.
        if !self.problems.iter().any(|problem| problem.key == key) {
            self.problems.push(self.draft.problem(key, message));
        }
    }

    pub fn is_clean(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn finish<T: DeserializeOwned>(mut self, value: Value, key: &str) -> Result<T, Problems> {
        self.problems.sort();
        if !self.is_clean() {
            return Err(Problems(self.problems));
        }
        serde_json::from_value(value).map_err(|error| Problems(vec![self.draft.problem(key, error.to_string())]))
    }

    fn fault(&mut self, key: &str, message: String) -> Result<(), Faulty> {
        self.report(key, message);
        Err(Faulty)
    }

    fn expected(&mut self, key: &str, what: &str, value: &Value) -> Result<(), Faulty> {
        let found: String = value.as_str().map_or_else(|| value.to_string(), str::to_owned).chars().take(60).collect();
        self.fault(key, format!("expected {what}, found `{found}`"))
    }

    fn check(&mut self, value: &mut Value, schema: &Value, key: &str) -> Result<(), Faulty> {
        if value.is_null() && allows(schema, "null") {
            return Ok(());
        }
        if let Some(kind) = Kind::ALL.iter().find(|kind| schema["x-plugin"] == kind.name()) {
            return self.plugin(value, *kind, key);
        }
        let names = choices(schema);
        if !names.is_empty() {
            return self.choice(value, &names, "value", key);
        }
        if let Some(options) = schema["anyOf"].as_array() {
            let fitting = options.iter().find(|option| allows(option, json_type(value)));
            return self.check(value, fitting.unwrap_or(&options[0]), key);
        }
        match schema["format"].as_str() {
            Some("step") => self.step(value, schema, key),
            Some("path") => self.path(value, key),
            Some("device") => match value.as_str().unwrap_or_default().parse::<Request>() {
                Ok(_) => Ok(()),
                Err(_) => self.expected(key, "auto, cpu, cuda or cuda:N", value),
            },
            _ if allows(schema, "object") => self.block(value, schema, key, None),
            _ if allows(schema, "array") => self.list(value, schema, key),
            _ if allows(schema, "integer") || allows(schema, "number") => self.number(value, schema, key),
            _ if allows(schema, "boolean") => self.boolean(value, key),
            _ if allows(schema, "string") && !value.is_string() => self.expected(key, "text", value),
            _ => Ok(()),
        }
    }

    fn plugin(&mut self, value: &mut Value, kind: Kind, key: &str) -> Result<(), Faulty> {
        let names: Vec<&str> = registry::entries(kind).iter().map(|entry| entry.name).collect();
        if !value.is_string() && !value.is_object() && !value.is_null() {
            return self.expected(key, &format!("a name, or a block with a `type` ({})", names.join(", ")), value);
        }
        let name_key = if value.is_string() { key.into() } else { join(key, "type") };
        let Some(name) = as_block(value).get_mut("type") else {
            // A default may yet choose the type.
            let message = format!("needs a name or a `type`, one of: {}", names.join(", "));
            return if self.completing && !self.has_problem_within(key) { self.fault(key, message) } else { Ok(()) };
        };
        self.choice(name, &names, kind.name(), &name_key)?;
        let entry = registry::find(kind, name.as_str().unwrap_or_default()).expect("the name was just checked");
        self.block(value, &entry.describe(), key, Some(kind))
    }

    fn has_problem_within(&self, key: &str) -> bool {
        self.problems.iter().any(|problem| problem.key == key || problem.key.starts_with(&format!("{key}.")))
    }

    fn choice(&mut self, value: &mut Value, names: &[&str], what: &str, key: &str) -> Result<(), Faulty> {
        let Some(written) = value.as_str() else {
            return self.expected(key, &format!("one of {}", names.join(", ")), value);
        };
        match names.iter().find(|name| name.eq_ignore_ascii_case(written)) {
            Some(name) => *value = json!(name),
            None => self.fault(key, format!("unknown {what} `{written}`; {}", nearest(written, names.to_vec())))?,
        }
        Ok(())
    }

    fn block(&mut self, value: &mut Value, schema: &Value, key: &str, plugin: Option<Kind>) -> Result<(), Faulty> {
        let empty = Map::new();
        let properties = schema["properties"].as_object().unwrap_or(&empty);
        if !(value.is_object() || value.is_null() || value.is_string() && properties.contains_key("type")) {
            return self.expected(key, "a block of keys", value);
        }
        let closed = schema["additionalProperties"] == false;
        let mut entries = Map::new();
        for (name, mut item) in std::mem::take(as_block(value)) {
            let name = if closed { name.to_lowercase().replace('-', "_") } else { name };
            let path = join(key, &name);
            let verdict = match properties.get(&name) {
                // An empty value means the default.
                Some(property) if item.is_null() && !allows(property, "null") => continue,
                Some(property) => self.check(&mut item, property, &path),
                None if !closed => self.check(&mut item, &schema["additionalProperties"], &path),
                None if name == "type" && plugin.is_some() => Ok(()),
                // A recommended option applies only to the plugins that have it.
                None if !self.draft.has(&path)
                    && self.completing
                    && plugin.is_some_and(|kind| any_has(kind, &name)) =>
                {
                    continue;
                }
                None => {
                    let valid = properties.keys().map(String::as_str).chain(plugin.map(|_| "type"));
                    let valid = valid.chain(key.is_empty().then_some("compare"));
                    self.fault(&path, format!("unknown key; {}", nearest(&name, valid)))
                }
            };
            if verdict.is_ok() {
                entries.insert(name, item);
            }
        }
        if self.completing {
            for (name, property) in properties {
                let required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                if !entries.contains_key(name) && (required || property.get("default").is_some()) {
                    let mut item = property["default"].clone();
                    let _ = self.check(&mut item, property, &join(key, name));
                    entries.insert(name.clone(), item);
                }
            }
        }
        *value = entries.into();
        Ok(())
    }

    fn list(&mut self, value: &mut Value, schema: &Value, key: &str) -> Result<(), Faulty> {
        let items = match value.take() {
            Value::Array(items) => items,
            single => vec![single],
        };
        let (least, most) = (schema["minItems"].as_u64().unwrap_or(0), schema["maxItems"].as_u64().unwrap_or(u64::MAX));
        if !(least..=most).contains(&(items.len() as u64)) {
            let count = match most {
                u64::MAX => format!("at least {least}"),
                _ if least == most => least.to_string(),
                _ => format!("{least} to {most}"),
            };
            return self.expected(key, &format!("a list of {count} items"), &items.into());
        }
        let checked = items.into_iter().enumerate().map(|(index, mut item)| {
            self.check(&mut item, &schema["items"], &join(key, &index.to_string())).map(|()| item)
        });
        *value = checked.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?.into();
        Ok(())
    }
}

/// Whether `schema` takes this JSON type.
fn allows(schema: &Value, name: &str) -> bool {
    let listed = |key: &str| schema[key].as_array().into_iter().flatten();
    schema["type"] == name || listed("type").any(|other| other == name) || listed("anyOf").any(|s| allows(s, name))
}

fn json_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// The names that an enum's schema lists.
fn choices(schema: &Value) -> Vec<&str> {
    let plain = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).filter_map(Value::as_str);
    plain.chain(schema["oneOf"].as_array().into_iter().flatten().flat_map(choices)).collect()
}

fn any_has(kind: Kind, option: &str) -> bool {
    registry::entries(kind).iter().any(|entry| entry.describe()["properties"].get(option).is_some())
}
