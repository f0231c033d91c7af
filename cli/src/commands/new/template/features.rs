//! The `template-name` feature network.

use ganzoo_core::data::Dataset;
use ganzoo_core::eval::{Extractor, FeaturesSpec, Provenance};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::{Device, Kind};

plugin! {
    /// The mean of each channel over each row of an image.
    pub struct TemplateNameSpec: Features("template-name") {}
}

impl FeaturesSpec for TemplateNameSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        ensure!(data.shape().is_image(), "it takes images, and the data is {}", data.shape());
        Ok(())
    }

    fn build(&self, _: &Dataset, _: Device) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(self.clone()))
    }
}

impl Extractor for TemplateNameSpec {
    fn provenance(&self) -> Provenance {
        // Features are cached by this, so change it whenever they change.
        let fingerprint = "template-name 1".into();
        Provenance { fingerprint, resize: "none".into(), as_in_papers: false }
    }

    fn features(&self, images: &Tensor) -> Tensor {
        images.mean_dim(2, false, Kind::Float).flatten(1, -1)
    }
}
