//! What the plugins and the spec's blocks say about themselves, read from their schemas.

use ganzoo_core::inventory;
use ganzoo_core::registry::{self, Kind};
use ganzoo_engine::spec::defaults::Baseline;
use serde_json::Value;

use super::schema::{variants, whole_spec};

/// The plugins of one kind, or the spec's own blocks.
pub struct Section {
    /// Such as `objective`.
    pub kind: &'static str,
    /// Such as `objectives`.
    pub page: String,
    pub topics: Vec<Topic>,
}

/// A plugin, or a block of the spec.
pub struct Topic {
    pub name: String,
    /// Its doc comment, in Markdown.
    pub about: String,
    pub settings: Vec<Setting>,
    /// The defaults that it recommends, as YAML.
    pub rules: Option<String>,
}

/// An option.
pub struct Setting {
    /// Dotted, if it is within another.
    pub key: String,
    /// As YAML, if it has one.
    pub default: Option<String>,
    /// One paragraph, with its choices and bounds.
    pub about: String,
}

pub fn sections() -> Vec<Section> {
    let plugins = Kind::ALL.iter().map(|&kind| {
        let topic = |entry: &registry::Entry| Topic::new(entry.name, &entry.describe(), entry.recommends);
        let plural = if matches!(kind, Kind::Data | Kind::Features) { "" } else { "s" };
        let topics = registry::entries(kind).into_iter().map(topic).collect();
        Section { kind: kind.name(), page: format!("{}{plural}", kind.name()), topics }
    });
    plugins.chain([blocks()]).collect()
}

fn blocks() -> Section {
    let spec = whole_spec();
    let baseline: String = inventory::iter::<Baseline>().map(|rules| rules.0).collect();
    let mut top = Topic::new("spec", &spec, &baseline);
    top.settings.retain(|setting| !setting.key.contains('.'));
    let mut topics = vec![top];
    for (name, schema) in properties(&spec).filter(|(_, schema)| properties(schema).next().is_some()) {
        topics.push(Topic::new(name, schema, ""));
    }
    Section { kind: "block", page: "blocks".into(), topics }
}

impl Topic {
    fn new(name: &str, schema: &Value, rules: &str) -> Self {
        let has_rules = rules.lines().any(|line| line.starts_with('-'));
        let (about, rules) = (description(schema).into(), has_rules.then(|| rules.trim_end().into()));
        Self { name: name.into(), about, settings: settings("", schema, &Value::Null), rules }
    }

    /// The first sentence.
    pub fn summary(&self) -> String {
        let paragraph = one_line(self.about.split("\n\n").next().unwrap_or_default());
        paragraph.split_inclusive(". ").next().unwrap_or_default().trim_end().into()
    }
}

fn settings(prefix: &str, schema: &Value, defaults: &Value) -> Vec<Setting> {
    let each = properties(schema).flat_map(|(name, schema)| {
        let (key, default) = (format!("{prefix}{name}"), defaults.get(name).or(schema.get("default")));
        let within = settings(&format!("{key}."), schema, default.unwrap_or(&Value::Null));
        let about = [one_line(description(schema))].into_iter().chain(choices(schema)).chain(bounds(schema));
        let about = about.collect::<Vec<_>>().join(" ");
        let default = default.filter(|value| within.is_empty() && !value.is_null() && **value != "").map(yaml);
        [Setting { key, default, about }].into_iter().chain(within)
    });
    each.collect()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    variants(schema).into_iter().flat_map(|variant| variant["properties"].as_object().into_iter().flatten())
}

fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn choices(schema: &Value) -> impl Iterator<Item = String> {
    variants(schema).into_iter().flat_map(|variant| {
        let described = variant["const"].as_str().map(|name| format!("`{name}`: {}", one_line(description(variant))));
        let names = variant["enum"].as_array().map(|names| names.iter().map(|name| format!("`{}`", yaml(name))));
        described.into_iter().chain(names.map(|names| format!("One of {}.", names.collect::<Vec<_>>().join(", "))))
    })
}

fn bounds(schema: &Value) -> Option<String> {
    let signs = [("minimum", "≥"), ("exclusiveMinimum", ">"), ("maximum", "≤"), ("exclusiveMaximum", "<")];
    let bounded = schema.get("items").unwrap_or(schema);
    let bounds = signs.iter().filter_map(|(key, sign)| Some(format!("{sign} {}", yaml(bounded.get(key)?))));
    Some(bounds.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty()).map(|text| format!("({text})"))
}

/// A value as a spec would write it on one line.
fn yaml(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{key}: {}", yaml(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(number) if number != 0.0 && number.abs() < 0.01 => format!("{number:e}"),
            Some(number) => number.to_string(),
            None => value.to_string(),
        },
    }
}
