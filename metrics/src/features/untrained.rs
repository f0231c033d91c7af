//! Features that need neither labels nor a download.

use ganzoo_core::data::Dataset;
use ganzoo_core::eval::Extractor;
use ganzoo_core::eval::FeaturesSpec;
use ganzoo_core::eval::Provenance;

use super::small_network::SmallNetwork;
use super::{require_images, shrinking, shrunk};
use crate::prelude::*;

plugin! {
    /// The 128 features of a small convolutional network with fixed random weights, on images of up to 32 × 32.
    ///
    /// It needs no download. It sees colour, layout and texture, but knows nothing of objects: it prefers Gaussian noise
    /// to real photos that are a little brighter. Its scores are not comparable with papers.
    pub struct RandomSpec: Features("random") {}
}

impl FeaturesSpec for RandomSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_images(data)
    }

    fn build(&self, data: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(SmallNetwork::untrained(data.shape(), None).on(device)))
    }
}

plugin! {
    /// The pixels themselves, from −1 to 1. Its scores are not comparable with papers.
    pub struct PixelsSpec: Features("pixels") {
        /// A side that is longer than this is averaged down to it.
        #[schemars(range(min = 1, max = 32))]
        size: i64 = 16,
    }
}

impl FeaturesSpec for PixelsSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_images(data)
    }

    fn build(&self, _: &Dataset, _: Device) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(self.clone()))
    }
}

impl Extractor for PixelsSpec {
    fn provenance(&self) -> Provenance {
        Provenance { fingerprint: format!("pixels-{}", self.size), resize: shrinking(self.size), as_in_papers: false }
    }

    fn features(&self, images: &Tensor) -> Tensor {
        shrunk(images, self.size).flatten(1, -1)
    }
}
