//! Chooses the pictures that a page can afford to hold.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use crate::folder::Run;

/// The most bytes of PNG in one page.
const PAGE_BYTES: u64 = 6 << 20;
/// The frames of a run that a slider goes through: when space is short, and at most.
const FEW_FRAMES: usize = 4;
const MAX_FRAMES: usize = 20;

/// A run's samples at one step.
#[derive(Serialize)]
pub struct Frame {
    step: u64,
    /// How far through the run it is, from 0 to 1.
    share: f64,
    source: String,
}

/// The space that a page has left for pictures.
pub struct Gallery {
    room: u64,
}

impl Gallery {
    pub fn new() -> Self {
        Self { room: PAGE_BYTES }
    }

    /// The picture as a data URL, if it is there and fits.
    pub fn picture(&mut self, path: &Path) -> Option<String> {
        self.room = self.room.checked_sub(fs::metadata(path).ok()?.len())?;
        Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(fs::read(path).ok()?)))
    }

    /// The frames of each of `runs`, which are given with whether they are the first seed of their variant.
    ///
    /// Space goes first to the end of each first seed, then to a few earlier frames, then to the other seeds.
    pub fn frames(&mut self, runs: &[(&Run, bool)]) -> Vec<Vec<Frame>> {
        let mut wanted: Vec<(u8, usize, u64, PathBuf)> = Vec::new();
        for (index, &(run, is_first)) in runs.iter().enumerate() {
            let pictures = run.pictures("step");
            let stride = pictures.len().div_ceil(MAX_FRAMES).max(1);
            let coarse = pictures.len().div_ceil(stride).div_ceil(FEW_FRAMES);
            for (age, (step, path)) in pictures.into_iter().rev().step_by(stride).enumerate() {
                let urgency = match (is_first, age) {
                    (true, 0) => 0,
                    (true, _) if age % coarse == 0 => 1,
                    (false, 0) => 2,
                    (true, _) => 3,
                    (false, _) => 4,
                };
                wanted.push((urgency, index, step, path));
            }
        }
        wanted.sort();

        let mut frames: Vec<Vec<Frame>> = runs.iter().map(|_| Vec::new()).collect();
        for tier in wanted.chunk_by(|a, b| a.0 == b.0) {
            // Half a tier would favour some variants, so only the first may be cut short.
            let bytes: u64 = tier.iter().filter_map(|entry| fs::metadata(&entry.3).ok()).map(|file| file.len()).sum();
            if tier[0].0 > 0 && bytes > self.room {
                continue;
            }
            for &(_, index, step, ref path) in tier {
                let share = step as f64 / runs[index].0.summary.steps.max(1) as f64;
                frames[index].extend(self.picture(path).map(|source| Frame { step, share, source }));
            }
        }
        frames.iter_mut().for_each(|frames| frames.sort_by_key(|frame| frame.step));
        frames
    }

    /// The data, as the run drew it.
    pub fn real(&mut self, run: &Run) -> Option<String> {
        self.picture(&run.folder.join("samples/real.png"))
    }

    /// Each chain's number and last samples.
    pub fn chains(&mut self, run: &Run) -> Vec<(u64, String)> {
        run.pictures("chain").into_iter().filter_map(|(chain, path)| Some((chain, self.picture(&path)?))).collect()
    }
}
