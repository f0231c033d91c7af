//! A plugin is registered for a whole program, so a clash needs a test program of its own.

use ganzoo as _;
use ganzoo_core::augment::Augmentation;
use ganzoo_core::data::Shape;
use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Takes a name that is in use.
    pub struct Impostor: Augmentation("diffaugment") {}
}

impl Augmentation for Impostor {
    fn check(&self, _: Shape) -> Result<()> {
        Ok(())
    }

    fn apply(&self, images: &Tensor, _: &RandomSource) -> Tensor {
        images.shallow_clone()
    }
}

#[test]
fn a_duplicate_name_is_an_error() {
    let message = ganzoo_core::registry::check_names().unwrap_err().to_string();
    assert!(message.contains("two augmentation plugins are both named `diffaugment`"), "{message}");
}
