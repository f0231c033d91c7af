use ganzoo_core::data::Dataset;
use ganzoo_core::eval::{Extractor, FeaturesSpec, Provenance};
use ganzoo_core::units::{IMAGENET_DEVIATION, IMAGENET_MEAN};
use ganzoo_download::hub::Weights;

use super::vision_transformer::{PATCH, VisionTransformer};
use super::{has_classes, planes, require_images, weights_file};
use crate::prelude::*;

const PUBLISHED_SIZE: i64 = 224;
/// By default, a patch stands for about this many of the image's own pixels a side.
const PIXELS_PER_PATCH: f64 = 8.0;
/// Patches in one pass, which keeps its activations in a CPU's cache.
const PATCHES_AT_ONCE: i64 = 1024;

choices! {
    /// A size of DINOv2.
    pub enum Model {
        /// ViT-S/14: 384 features, and 88 MB of weights.
        Small,
        /// ViT-B/14: 768 features, and 346 MB.
        Base,
        /// ViT-L/14: 1,024 features, and 1.2 GB.
        Large,
    }
}

plugin! {
    /// The class token of DINOv2 (Oquab and others, 2023), which was trained on photos without labels. It is the default
    /// for colour images, and for grey ones without classes.
    ///
    /// The weights are downloaded once from `facebook/dinov2-small`, `-base` or `-large` on Hugging Face. Images are resized
    /// bicubically, with no crop. `fid` with `model: large` is the published FD-DINOv2 (Stein and others, 2023); with any
    /// other model or size, scores are not comparable with papers.
    pub struct Dinov2Spec: Features("dinov2") {
        /// The network.
        model: Model = Model::Small,
        /// The side that images are resized to, a multiple of 14. Left out, it is 224 for `large`, and otherwise about 1.75
        /// times the images' longer side, from 28 to 224.
        #[schemars(range(min = 14, max = 518))]
        size: Option<i64> = None,
    }
}

impl Dinov2Spec {
    fn weights(&self) -> Weights {
        match self.model {
            Model::Small => Weights {
                model: "facebook/dinov2-small",
                commit: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
                sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            },
            Model::Base => Weights {
                model: "facebook/dinov2-base",
                commit: "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
                sha256: "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
            },
            Model::Large => Weights {
                model: "facebook/dinov2-large",
                commit: "47b73eefe95e8d44ec3623f8890bd894b6ea2d6c",
                sha256: "399fba97a95f22c36834418bc69373364a99af3a1153da1c0fb31db567c92e23",
            },
        }
    }

    fn size_for(&self, data: &Dataset) -> i64 {
        let dims = data.shape().dims();
        let patches = (dims[0].max(dims[1]) as f64 / PIXELS_PER_PATCH).round() as i64;
        let fitted = (patches * PATCH).clamp(2 * PATCH, PUBLISHED_SIZE);
        self.size.unwrap_or(if self.model == Model::Large { PUBLISHED_SIZE } else { fitted })
    }
}

impl FeaturesSpec for Dinov2Spec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_images(data)?;
        ensure!(self.size_for(data) % PATCH == 0, "its `size` must be a multiple of {PATCH}, such as 56, 112 or 224");
        Ok(())
    }

    fn is_default_for(&self, data: &Dataset) -> bool {
        !has_classes(data)
    }

    fn fetch(&self) -> Result<()> {
        weights_file::from_hub(self.weights()).map(drop)
    }

    fn build(&self, data: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        let (weights, size) = (self.weights(), self.size_for(data));
        let tensors = weights_file::read(&weights_file::from_hub(weights)?)?;
        let provenance = Provenance {
            fingerprint: format!("{}-{size}", &weights.sha256[..24]),
            resize: format!("bicubic to {size} × {size}"),
            as_in_papers: self.model == Model::Large && size == PUBLISHED_SIZE,
        };
        let channels = |values: &[f32]| (Tensor::from_slice(values) * 255.0).view([3, 1, 1]).to_device(device);
        Ok(Box::new(Dinov2 {
            network: VisionTransformer::new(&tensors, size / PATCH, device)?,
            size,
            mean: channels(&IMAGENET_MEAN),
            deviation: channels(&IMAGENET_DEVIATION),
            provenance,
        }))
    }
}

struct Dinov2 {
    network: VisionTransformer,
    size: i64,
    mean: Tensor,
    deviation: Tensor,
    provenance: Provenance,
}

impl Extractor for Dinov2 {
    fn provenance(&self) -> Provenance {
        self.provenance.clone()
    }

    fn batch(&self) -> i64 {
        let scale = if self.mean.device().is_cuda() { 32 } else { 1 };
        (scale * PATCHES_AT_ONCE / (self.size / PATCH).pow(2)).max(1)
    }

    fn features(&self, images: &Tensor) -> Tensor {
        // Pillow resizes the width and then the height, and rounds half up to bytes after each.
        let resize = |planes: Tensor, size| {
            (planes.internal_upsample_bicubic2d_aa(size, false, None, None) + 0.5).floor().clamp(0.0, 255.0)
        };
        let resized = [[images.size()[1], self.size], [self.size; 2]].into_iter().fold(planes(images), resize);
        self.network.class_token(&((resized - &self.mean) / &self.deviation))
    }
}
