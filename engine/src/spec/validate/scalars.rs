//! Numbers, switches, steps and paths, as people write them.

use serde_json::{Value, json};

use super::{Checker, Faulty, allows};

impl Checker<'_> {
    pub(super) fn number(&mut self, value: &mut Value, schema: &Value, key: &str) -> Result<(), Faulty> {
        let whole = !allows(schema, "number");
        let written = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let Some(number) = written.filter(|number| number.is_finite() && (!whole || number.fract() == 0.0)) else {
            return self.expected(key, if whole { "a whole number" } else { "a finite number" }, value);
        };
        let bounds = [
            ("minimum", "at least", f64::ge as fn(&f64, &f64) -> bool),
            ("maximum", "at most", f64::le),
            ("exclusiveMinimum", "more than", f64::gt),
            ("exclusiveMaximum", "less than", f64::lt),
        ];
        for (name, words, holds) in bounds {
            if let Some(bound) = schema[name].as_f64().filter(|bound| !holds(&number, bound)) {
                return self.expected(key, &format!("{words} {bound}"), value);
            }
        }
        if !value.is_u64() {
            *value = if whole { json!(number as i64) } else { json!(number) };
        }
        Ok(())
    }

    pub(super) fn boolean(&mut self, value: &mut Value, key: &str) -> Result<(), Faulty> {
        match value.as_str().map(str::to_lowercase).as_deref() {
            Some("true" | "yes" | "on") => *value = json!(true),
            Some("false" | "no" | "off") => *value = json!(false),
            _ if value.is_boolean() => {}
            _ => self.expected(key, "true or false", value)?,
        }
        Ok(())
    }

    pub(super) fn step(&mut self, value: &mut Value, schema: &Value, key: &str) -> Result<(), Faulty> {
        let Some(share) = value.as_str().and_then(|text| text.strip_suffix('%')) else {
            return self.number(value, schema, key);
        };
        match share.trim().parse::<f64>() {
            Ok(share) if (0.0..=100.0).contains(&share) && self.completing => {
                self.shares.insert(key.into(), format!("{share}%"));
                let step = (self.steps as f64 * share / 100.0).round() as u64;
                *value = json!(step.max(u64::from(share > 0.0)).max(schema["minimum"].as_u64().unwrap_or(0)));
            }
            Ok(share) if (0.0..=100.0).contains(&share) => {}
            _ => self.expected(key, "a step, or a share of the run from 0% to 100%", value)?,
        }
        Ok(())
    }

    pub(super) fn path(&mut self, value: &mut Value, key: &str) -> Result<(), Faulty> {
        let written = match value {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return self.expected(key, "a path", value),
        };
        if written.is_empty() {
            return self.fault(key, "needs a path".into());
        }
        let home = written.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        let path = home.unwrap_or_else(|| self.draft.folder_of(key).join(&written));
        *value = json!(std::path::absolute(&path).unwrap_or(path).to_string_lossy());
        Ok(())
    }
}
