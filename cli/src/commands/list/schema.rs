//! The JSON Schema of a spec as users write it: partial, with bare names for blocks and single items for lists.

use ganzoo_core::registry::{self, Kind, schema_of};
use ganzoo_engine::spec::Spec;
use serde_json::{Map, Value, json};

use ganzoo_engine::compare::Compare;

/// The schema of a resolved spec and its `compare` block, with `{"x-plugin": kind}` in each plugin's place.
pub fn whole_spec() -> Value {
    let mut spec = schema_of::<Spec>();
    spec["description"] = json!("A run, or with `compare`, a comparison. Only `data` is required.");
    spec["properties"]["compare"] = schema_of::<Compare>();
    spec
}

/// The schema itself, and each alternative within it.
pub fn variants(schema: &Value) -> Vec<&Value> {
    let within = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    [schema].into_iter().chain(within.flat_map(variants)).collect()
}

pub fn text() -> String {
    let mut schema = as_written(whole_spec());
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("ganzoo spec");
    schema["anyOf"] = json!([{"required": ["data"]}, {"required": ["compare"]}]);
    schema["definitions"] = Kind::ALL.iter().map(|&kind| (kind.name(), any_plugin(kind))).collect();
    format!("{schema:#}\n")
}

fn any_plugin(kind: Kind) -> Value {
    let (mut names, mut blocks) = (Vec::new(), Vec::new());
    for entry in registry::entries(kind) {
        let mut options = as_written(entry.describe());
        let description = options.as_object_mut().and_then(|block| block.shift_remove("description"));
        names.push(json!({"const": entry.name, "description": description.unwrap_or(json!(""))}));
        options["properties"]["type"] = json!(true);
        let named = json!({"properties": {"type": {"const": entry.name}}, "required": ["type"]});
        blocks.push(json!({"if": named, "then": options}));
    }
    let name = json!({"$ref": format!("#/definitions/{}/anyOf/0", kind.name())});
    json!({"anyOf": [{"oneOf": names}, {"type": "object", "properties": {"type": name}, "allOf": blocks}]})
}

fn as_written(schema: Value) -> Value {
    let Value::Object(mut schema) = schema else { return schema };
    for key in ["$schema", "title", "required", "format"] {
        schema.shift_remove(key);
    }
    for (key, within) in &mut schema {
        let parts: Vec<&mut Value> = match (key.as_str(), within) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("anyOf" | "oneOf", Value::Array(options)) => options.iter_mut().collect(),
            ("items" | "additionalProperties", one) => vec![one],
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| *part = as_written(part.take()));
    }
    if let Some(Value::String(kind)) = schema.shift_remove("x-plugin") {
        schema.shift_remove("type");
        schema.insert("anyOf".into(), json!([{"$ref": format!("#/definitions/{kind}")}, {"type": "null"}]));
    }

    let lone_item = schema.get("items").filter(|_| schema.get("minItems").and_then(Value::as_u64) <= Some(1));
    let Some(short) = lone_item.or(schema.get("properties").and_then(|all| all.get("type"))).cloned() else {
        return schema.into();
    };
    let notes = ["description", "default"].into_iter().filter_map(|key| schema.shift_remove_entry(key));
    let mut either: Map<_, _> = notes.collect();
    either.insert("anyOf".into(), json!([schema, short]));
    either.into()
}
