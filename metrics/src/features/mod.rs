//! The networks that turn samples into features.

mod classifier;
mod columns;
mod dinov2;
mod inception;
mod inception_network;
mod small_network;
mod untrained;
mod vision_transformer;
mod weights_file;

use ganzoo_core::data::Dataset;

use crate::prelude::*;

fn require_images(data: &Dataset) -> Result<()> {
    ensure!(data.shape().is_image(), "it takes images, and the data is {}", data.shape());
    Ok(())
}

/// uint8 `[N, H, W, C]` images as f32 `[N, C, H, W]` from 0 to 255, still channels-last in memory.
fn planes(images: &Tensor) -> Tensor {
    images.to_kind(Kind::Float).permute([0, 3, 1, 2])
}

/// Images in [-1, 1], with each side that is longer than `limit` averaged down to it.
fn shrunk(images: &Tensor, limit: i64) -> Tensor {
    let (planes, size) = (planes(images) / 127.5 - 1.0, images.size());
    if size[1].max(size[2]) <= limit {
        planes
    } else {
        planes.adaptive_avg_pool2d([size[1].min(limit), size[2].min(limit)])
    }
}

/// What a protocol calls [`shrunk`].
fn shrinking(limit: i64) -> String {
    format!("area mean to at most {limit} × {limit}")
}

fn has_classes(data: &Dataset) -> bool {
    data.classes.len() >= 2 && data.train.labels.is_some()
}
