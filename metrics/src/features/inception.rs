use std::path::Path;
use std::sync::Once;

use ganzoo_core::data::Dataset;
use ganzoo_core::eval::Classes;
use ganzoo_core::eval::Extractor;
use ganzoo_core::eval::FeaturesSpec;
use ganzoo_core::spec::FilePath;
use ganzoo_download::hub::Weights;

use super::inception_network::{Edition, Inception};
use super::{require_images, weights_file};
use crate::prelude::*;

const WEIGHTS: Weights = Weights {
    model: "timm/inception_v3.tv_in1k",
    commit: "393d84cc85c467d8fbc0dc81a65c04e87a32572c",
    sha256: "9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
};

static WARNED: Once = Once::new();

plugin! {
    /// The 2,048 features of Inception-v3 with torchvision's ImageNet weights.
    ///
    /// The weights (96 MB) are downloaded once from `timm/inception_v3.tv_in1k` on Hugging Face. Images are resized to
    /// 299 × 299, bilinearly and with antialiasing. These are not the weights of the standard FID, so its scores are not
    /// comparable with papers. It is slow without a GPU.
    pub struct InceptionSpec: Features("inception") {}
}

impl FeaturesSpec for InceptionSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_images(data)
    }

    fn classes(&self) -> Option<Classes> {
        Some(Classes::Foreign)
    }

    fn fetch(&self) -> Result<()> {
        weights_file::from_hub(WEIGHTS).map(drop)
    }

    fn build(&self, _: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        load(&weights_file::from_hub(WEIGHTS)?, Edition::Torchvision, device)
    }
}

plugin! {
    /// The 2015 TensorFlow Inception network that published FID, KID and Inception scores use, from a file of yours.
    /// Its scores are marked as comparable with papers.
    ///
    /// It resizes as TensorFlow 1 did and leaves the bias out of the logits, as torch-fidelity does. The file's layers
    /// are checked, and the protocol records a hash of its weights, but nothing proves that they are the published ones.
    pub struct Inception2015Spec: Features("inception-2015") {
        /// pytorch-fid's `pt_inception-2015-12-05-6726825d.pth`, torch-fidelity's
        /// `weights-inception-2015-12-05-6726825d.pth`, or the same tensors as `.safetensors`.
        path: FilePath = FilePath::default(),
    }
}

impl FeaturesSpec for Inception2015Spec {
    fn check(&self, data: &Dataset) -> Result<()> {
        ensure!(self.path.is_file(), "there is no file {}", self.path.display());
        require_images(data)
    }

    fn classes(&self) -> Option<Classes> {
        Some(Classes::Foreign)
    }

    fn build(&self, _: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        load(&self.path, Edition::Of2015, device)
    }
}

fn load(path: &Path, edition: Edition, device: Device) -> Result<Box<dyn Extractor>> {
    let network = Inception::new(&weights_file::read(path)?, edition, device)
        .with_context(|| format!("{} does not hold this Inception network", path.display()))?;
    if !device.is_cuda() {
        let advice =
            "note: on a CPU, Inception takes minutes for each thousand images; the feature network `dinov2` is quicker";
        WARNED.call_once(|| ganzoo_core::note!("{advice}"));
    }
    Ok(Box::new(network))
}
