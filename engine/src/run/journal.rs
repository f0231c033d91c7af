//! `metrics.jsonl`, and its copy for TensorBoard.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use ganzoo_records::Line;

use crate::tensorboard::Events;

pub struct Journal {
    file: File,
    events: Events,
    /// The last line that holds scores.
    pub last_scored: Option<Line>,
    /// The line of the step that the run goes on from, if its evaluation is still owed. It is to be written again.
    pub unfinished: Option<Line>,
}

impl Journal {
    /// Opens the log, dropping a torn last line and all that follows `step`, at which an evaluation may be `due`.
    pub fn open(folder: &Path, step: u64, due: bool) -> Result<Self> {
        let path = folder.join("metrics.jsonl");
        let file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let mut journal = Self { file, events: Events::create(folder)?, last_scored: None, unfinished: None };
        let (log, mut whole) = (fs::read(&path)?, 0);
        for (text, line) in Line::each_in(&log) {
            match line {
                Some(line) if line.step > step => break,
                Some(line) if line.step == step && due && line.fit.is_empty() => {
                    journal.unfinished = Some(line);
                    break;
                }
                Some(line) => journal.note(line)?,
                None if !text.ends_with(b"\n") => break,
                None => {}
            }
            whole += text.len();
        }
        journal.file.set_len(whole as u64)?;
        if log[..whole].last().is_some_and(|byte| *byte != b'\n') {
            journal.file.write_all(b"\n")?;
        }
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
        if !line.eval.is_empty() || !line.fit.is_empty() {
            self.last_scored = Some(line);
        }
        Ok(())
    }
}
