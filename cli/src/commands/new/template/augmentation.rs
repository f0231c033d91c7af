//! The `template-name` augmentation.

use ganzoo_core::augment::{Augmentation, AugmentationSpec};
use ganzoo_core::prelude::*;
use ganzoo_core::torch::RandomSource;

plugin! {
    /// Adds Gaussian noise to all that the critic sees.
    pub struct TemplateNameSpec: Augmentation("template-name") {
        /// The noise's deviation.
        #[schemars(range(min = 0))]
        deviation: f64 = 0.05,
    }
}

impl AugmentationSpec for TemplateNameSpec {
    fn check(&self, _: Shape) -> Result<()> {
        Ok(())
    }

    fn build(&self, _: &Setup) -> Box<dyn Augmentation> {
        Box::new(self.clone())
    }
}

impl Augmentation for TemplateNameSpec {
    fn apply(&self, samples: &Tensor, random: &RandomSource) -> Tensor {
        samples + random.normal(&samples.size()) * self.deviation
    }
}
