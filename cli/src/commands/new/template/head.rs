//! The `template-name` label head.

use ganzoo_core::head::LabelHead;
use ganzoo_core::prelude::*;

plugin! {
    /// The score is the linear output plus the largest class logit.
    pub struct TemplateNameSpec: Head("template-name") {}
    recommends "defaults.yaml"
}

impl LabelHead for TemplateNameSpec {
    fn score(&self, linear: &Value, logits: &Tensor, _: Option<&Tensor>) -> Value {
        linear + Value::new(logits.amax(-1, false))
    }
}
