//! Runs of format 1 may have these terms as keys of `labels`.

use ganzoo_core::serde_json::{Value, json};
use ganzoo_core::spec::Migration;

/// Each regularizer's options, with the keys that they were. The first is its weight.
const MOVED: [(&str, &[(&str, &str)]); 2] = [
    ("iic", &[("weight", "agreement_weight")]),
    ("fixmatch", &[("weight", "consistency_weight"), ("start", "consistency_from"), ("confidence", "confidence")]),
];

ganzoo_core::inventory::submit!(Migration(move_to_regularizers));

fn move_to_regularizers(spec: &mut Value) {
    for (name, options) in MOVED {
        let Some(labels) = spec.get_mut("labels").and_then(Value::as_object_mut) else { return };
        let mut block = json!({"type": name});
        for (option, key) in options {
            labels.shift_remove(*key).into_iter().for_each(|value| block[option] = value);
        }
        if !block["weight"].is_null() && block["weight"].as_f64() != Some(0.0) {
            let earlier = match spec["regularizers"].take() {
                Value::Array(all) => all,
                Value::Null => Vec::new(),
                single => vec![single],
            };
            spec["regularizers"] = earlier.into_iter().chain([block]).collect();
        }
    }
}
