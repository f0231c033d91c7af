//! Where specs differ.

use serde::Serialize;
use serde_json::Value;

use crate::text;

/// A dotted key, and its value in each spec that has it.
#[derive(Serialize)]
pub struct Setting {
    key: String,
    values: Vec<Option<String>>,
}

/// The settings that are not the same in all of `specs`.
///
/// An option that only one plugin has differs just because the plugin does, but it is shown all the same, since a
/// reader needs it to repeat the run.
pub fn differing(specs: &[&Value]) -> Vec<Setting> {
    let mut settings = Vec::new();
    compare("", &specs.iter().map(|spec| Some(*spec)).collect::<Vec<_>>(), &mut settings);
    settings
}

fn compare(path: &str, values: &[Option<&Value>], settings: &mut Vec<Setting>) {
    if values.iter().all(|value| *value == values[0]) {
        return;
    }
    let present = || values.iter().flatten();
    if !present().all(|value| value.is_object()) {
        let key = path.strip_suffix(".type").unwrap_or(path).into();
        return settings.push(Setting { key, values: values.iter().map(|value| value.map(describe)).collect() });
    }
    let mut keys: Vec<&String> = Vec::new();
    for key in present().filter_map(|value| value.as_object()).flat_map(|block| block.keys()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    for key in keys {
        let within = values.iter().map(|value| value.and_then(|block| block.get(key)).filter(|item| !item.is_null()));
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        compare(&path, &within.collect::<Vec<_>>(), settings);
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(describe).collect::<Vec<_>>().join(", ")),
        Value::Object(block) => {
            let entries = block.iter().map(|(key, item)| format!("{key}: {}", describe(item)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => text::plain(value),
    }
}
