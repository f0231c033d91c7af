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

/// How `spec` differs from `reference` in what bears on training, leaving out the options that only one of them has.
pub fn beside(spec: &Value, reference: &Value) -> Vec<String> {
    let lengths_differ = spec["train"]["steps"] != reference["train"]["steps"];
    let bears = |key: &str, value: &str| {
        let is_incidental =
            ["data", "eval", "seed", "device", "speed.threads", "train.checkpoint_every", "train.log_every"];
        // A sampler's whole numbers are steps, which follow from the length of the run.
        let follows_length = lengths_differ && key.contains("sampler.") && value.parse::<u64>().is_ok();
        !follows_length && !is_incidental.iter().any(|start| key.starts_with(start))
    };
    let phrases = differing(&[spec, reference]).into_iter().filter_map(|Setting { key, values }| match &values[..] {
        [Some(own), Some(other)] if bears(&key, own) => Some(match key.match_indices('.').nth(1) {
            // A block within a block, such as a schedule, is only named.
            Some((end, _)) => key[..end].into(),
            None => format!("{key} {own} (against {other})"),
        }),
        _ => None,
    });
    let mut phrases: Vec<String> = phrases.collect();
    phrases.dedup();
    phrases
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
            let options = block.iter().filter(|(key, _)| *key != "type");
            let options: Vec<String> = options.map(|(key, item)| format!("{key}={}", describe(item))).collect();
            format!("{}({})", value["type"].as_str().unwrap_or_default(), options.join(", "))
        }
        _ => text::plain(value),
    }
}
