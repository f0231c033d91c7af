//! The pictures of a page. As many as it can afford are inside it, and it links to the files of the rest.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use crate::folder::Run;

/// The most bytes of PNG in one page.
const PAGE_BYTES: u64 = 6 << 20;
/// The frames of a run that a slider goes through: inside the page when space is short, and at most.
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

pub struct Gallery<'a> {
    /// Where the page is.
    folder: &'a Path,
    /// The bytes that it has left for pictures.
    room: u64,
}

impl<'a> Gallery<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, room: PAGE_BYTES }
    }

    /// The picture's source, if it exists: a data URL while there is room, and then its path from the page.
    fn source(&mut self, path: &Path) -> Option<String> {
        let Some(room) = self.room.checked_sub(fs::metadata(path).ok()?.len()) else {
            return Some(format!("./{}", path.strip_prefix(self.folder).ok()?.display()));
        };
        self.room = room;
        Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(fs::read(path).ok()?)))
    }

    /// The frames of each of `runs`, which are given with whether they are the first seed of their variant.
    ///
    /// Room goes first to the end of each first seed, then to a few earlier frames, then to the other seeds.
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
        for (_, index, step, path) in wanted {
            let share = step as f64 / runs[index].0.summary.steps.max(1) as f64;
            frames[index].extend(self.source(&path).map(|source| Frame { step, share, source }));
        }
        frames.iter_mut().for_each(|frames| frames.sort_by_key(|frame| frame.step));
        frames
    }

    /// The picture that a run drew under this name.
    pub fn picture(&mut self, run: &Run, name: &str) -> Option<String> {
        self.source(&run.folder.join(format!("samples/{name}.png")))
    }

    /// Each chain's number and last samples.
    pub fn chains(&mut self, run: &Run) -> Vec<(u64, String)> {
        run.pictures("chain").into_iter().filter_map(|(chain, path)| Some((chain, self.source(&path)?))).collect()
    }
}
