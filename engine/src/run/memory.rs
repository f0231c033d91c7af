//! Refuses a run that would not fit in memory.

use crate::memory::{self, Room, in_words};
use crate::spec::Spec;
use crate::train::footprint;
use anyhow::{Result, ensure};
use ganzoo_core::data::{DataInfo, Dataset};

use crate::failure::catching;

/// A small feature network, and the metrics' own work.
const SCORING_IMAGES: u64 = 100 << 20;
const SCORING_VECTORS: u64 = 30 << 20;

/// The bytes of this machine's memory that a run adds to the process, or an error if there is no room for them. A
/// GPU's own memory is not estimated.
pub fn needed(spec: &Spec, data: &Dataset, info: &DataInfo, on_gpu: bool) -> Result<u64> {
    let room = Room::find();
    // A step that fails will fail in the run too, where it stops no other run of a comparison.
    let training = if on_gpu { 0 } else { catching(|| footprint(spec, data, info, room.bytes)).unwrap_or(0) };
    let (fixed, each) = if info.shape.is_image() { (SCORING_IMAGES, 1) } else { (SCORING_VECTORS, 16) };
    let scored = spec.eval.samples + spec.eval.real_samples.min(info.count);
    let scoring = if spec.eval.metrics.is_empty() { 0 } else { fixed + each * (scored * info.shape.numel()) as u64 };
    let bytes = training + scoring;
    ensure!(
        bytes <= room.bytes,
        "this run needs about {} of memory, and {} has room for {}; lower {}",
        in_words(bytes),
        room.set_by,
        in_words(room.bytes),
        if training > scoring { "`train.batch`, `chains` or the networks' size" } else { "`eval.samples`" },
    );
    Ok(bytes)
}

/// What a process takes in all, if it adds `bytes` to what it holds now.
pub fn describe(bytes: u64) -> String {
    format!("a run needs about {} of memory", in_words(memory::resident() + bytes))
}
