//! What a run starts from: its own checkpoint, another run's networks, or nothing.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ganzoo_records::Summary;

use super::{Job, RunFolder};
use crate::device;
use crate::spec::Spec;
use crate::train::Gan;

/// Where a run goes on from.
pub(super) struct Start {
    pub gan: Gan,
    /// The time that it has trained for.
    pub seconds: f64,
    /// What it took from the run of its `init`.
    pub taken: Option<String>,
}

impl Job {
    /// The run at its last checkpoint, or at step 0.
    pub(super) fn restore(&self) -> Result<Start> {
        let mut gan = Gan::new(self.spec.clone(), self.info.clone(), self.device)?;
        let Some(checkpoint) = self.folder.latest_checkpoint()? else {
            let taken = self.spec.init.as_ref().map(|earlier| start_from(earlier, &mut gan)).transpose()?;
            return Ok(Start { gan, seconds: 0.0, taken });
        };
        let header = &checkpoint.header;
        check_continues(&header.spec, &self.spec)?;
        if header.data.fingerprint != self.info.fingerprint {
            bail!("a run cannot be resumed on other samples, and the contents of `data` have changed");
        }
        ensure!(header.step <= self.spec.train.steps, "the run is already at step {}, past `train.steps`", header.step);
        gan.continue_from(&checkpoint)?;
        let taken = Summary::read(self.folder.path()).ok().and_then(|summary| summary.started_from);
        Ok(Start { gan, seconds: header.seconds, taken })
    }
}

/// Gives `gan` the networks of the run in `folder`, which is only read, and says what it took.
fn start_from(folder: &Path, gan: &mut Gan) -> Result<String> {
    let mut take = || -> Result<_> {
        let earlier = RunFolder::open(folder)?.gan(Some(&device::name(gan.state.device())))?;
        Ok((earlier.step, gan.start_from(&earlier)?))
    };
    let (step, notes) = take().with_context(|| format!("init: cannot start from {}", folder.display()))?;
    let taken = format!("started from step {step} of {}: {}", folder.display(), notes.join("; "));
    note!("{taken}");
    Ok(taken)
}

/// Refuses a change to anything that shaped the run so far.
pub fn check_continues(before: &Spec, after: &Spec) -> Result<()> {
    let free = ["init", "train.steps", "train.checkpoint_every", "train.log_every", "eval.every", "device"];
    let mut changed = before.differences(after);
    // The data may be described in any way that gives the same samples, since their fingerprint is compared.
    let is_free = |key: &str| {
        ["speed.", "data.", "eval.features.path", "eval.unfamiliar.path"].iter().any(|start| key.starts_with(start))
    };
    changed.retain(|key| {
        !free.contains(&key.as_str()) && !is_free(key) && !after.shares.keys().any(|share| share.starts_with(key))
    });
    ensure!(
        changed.is_empty(),
        "a run cannot be resumed with other settings, and these have changed: {}",
        changed.join(", ")
    );
    Ok(())
}
