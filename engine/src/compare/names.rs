//! What variants are called, and where they are kept.

use serde_json::Value;

const MAX_FOLDER_CHARS: usize = 80;

/// `fisher + sghmc + sampler.lr=0.001`.
pub fn of_combination(settings: &[(&str, &Value)]) -> String {
    let part = |(key, value): &(&str, &Value)| {
        let speaks_for_itself =
            ["data", "objective", "sampler"].contains(key) && (value.is_string() || value["type"].is_string());
        if speaks_for_itself { describe(value) } else { format!("{key}={}", describe(value)) }
    };
    settings.iter().map(part).collect::<Vec<_>>().join(" + ")
}

/// The names that are not empty, joined, or `base` if all are.
pub fn joined(names: &[&str]) -> String {
    let names: Vec<&str> = names.iter().copied().filter(|name| !name.is_empty()).collect();
    if names.is_empty() { "base".into() } else { names.join(" + ") }
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Array(items) => format!("[{}]", items.iter().map(describe).collect::<Vec<_>>().join(", ")),
        Value::Object(block) => {
            let options = block.iter().filter(|(key, _)| *key != "type");
            let options: Vec<String> = options.map(|(key, item)| format!("{key}={}", describe(item))).collect();
            match value["type"].as_str() {
                Some(name) if options.is_empty() => name.into(),
                name => format!("{}({})", name.unwrap_or_default(), options.join(", ")),
            }
        }
        _ => value.to_string(),
    }
}

/// One path component that is safe in a shell and a URL. It depends on `name` alone, so a run stays where it is when
/// other variants come and go.
pub fn folder(name: &str) -> String {
    let joined = name.replace(" + ", "+");
    let is_safe = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-+=".contains(c);
    let starts_well = joined.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && joined.chars().all(is_safe) && joined.len() <= MAX_FOLDER_CHARS {
        return joined;
    }
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let readable = words.flat_map(|word| word.chars().chain(['-'])).take(MAX_FOLDER_CHARS - 8).collect::<String>();
    format!("{}{:08x}", readable.to_ascii_lowercase(), crc32c::crc32c(name.as_bytes()))
}
