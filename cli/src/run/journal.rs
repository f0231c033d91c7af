//! `metrics.jsonl`, and its copy for TensorBoard.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use ganzoo_report::Line;

use crate::tensorboard::Events;

pub struct Journal {
    file: File,
    events: Events,
    /// The last line that holds scores.
    pub last_scored: Option<Line>,
}

impl Journal {
    /// Opens the log, dropping a torn line and any line after `step`.
    pub fn open(folder: &Path, step: u64) -> Result<Self> {
        let path = folder.join("metrics.jsonl");
        let file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let mut journal = Self { file, events: Events::create(folder)?, last_scored: None };
        let mut whole = 0;
        for text in fs::read(&path)?.split_inclusive(|&byte| byte == b'\n') {
            let line =
                serde_json::from_slice::<Line>(text).ok().filter(|line| text.ends_with(b"\n") && line.step <= step);
            let Some(line) = line else { break };
            whole += text.len() as u64;
            journal.note(line)?;
        }
        journal.file.set_len(whole)?;
        Ok(journal)
    }

    pub fn write(&mut self, line: Line) -> Result<()> {
        self.file.write_all((serde_json::to_string(&line)? + "\n").as_bytes()).context("cannot write metrics.jsonl")?;
        self.note(line)
    }

    /// Makes sure that the lines up to a checkpoint outlive a power cut, as the checkpoint will.
    pub fn sync(&self) -> Result<()> {
        Ok(self.file.sync_data()?)
    }

    fn note(&mut self, line: Line) -> Result<()> {
        self.events.write(&line)?;
        if !line.eval.is_empty() {
            self.last_scored = Some(line);
        }
        Ok(())
    }
}
