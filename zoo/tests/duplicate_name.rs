//! A plugin is registered for a whole program, so a clash needs a test program of its own.

use ganzoo as _;
use ganzoo_core::head::LabelHead;
use ganzoo_core::prelude::*;

plugin! {
    /// Takes a name that is in use.
    pub struct Impostor: Head("linear") {}
}

impl LabelHead for Impostor {
    fn score(&self, linear: &Value, _: &Tensor, _: Option<&Tensor>) -> Value {
        linear.clone()
    }
}

#[test]
fn a_duplicate_name_is_an_error() {
    let message = ganzoo_core::registry::check_names().unwrap_err().to_string();
    assert!(message.contains("two head plugins are both named `linear`"), "{message}");
}
