//! The checks that hold for anything that makes updates.

use ganzoo_core::prelude::*;
use ganzoo_core::state::State;
use ganzoo_core::torch::{first_read_back, trace_operations};

/// A plugin at work.
pub trait Updater {
    /// All that a checkpoint would keep.
    fn state(&self) -> &State;

    /// The host's part of update `index`.
    fn prepare(&mut self, index: u64);

    /// The device's part, which a graph would capture.
    fn compute(&mut self);

    fn advance(&mut self, indices: std::ops::Range<u64>) {
        for index in indices {
            self.prepare(index);
            self.compute();
        }
    }
}

pub fn resumes<U: Updater>(make: impl Fn() -> U) -> Result<()> {
    let mut unbroken = make();
    unbroken.advance(0..7);
    let checkpoint = unbroken.state().snapshot();
    unbroken.advance(7..14);

    let mut resumed = make();
    resumed.state().restore(&checkpoint)?;
    resumed.advance(7..14);
    let same = difference(unbroken.state(), resumed.state(), "", Tensor::shallow_clone).is_none();
    ensure!(same, "a run that is restored from its checkpoint at update 7 differs from an unbroken one by update 14");
    Ok(())
}

pub fn replays(mut updater: impl Updater) -> Result<()> {
    let mut first: Option<Vec<String>> = None;
    // The first two, then updates on both sides of where schedules and burn-in usually turn.
    for index in [0, 1, 2, 3, 4, 15, 16, 600, 999] {
        updater.prepare(index);
        let trace = trace_operations(|| updater.compute());
        if let Some(name) = first_read_back(&trace) {
            bail!("an update reads a value back to the host (`{name}`), as `to_number` and `double_value` do");
        }
        let first = first.get_or_insert_with(|| trace.clone());
        if let Some((then, now)) = first.iter().zip(&trace).find(|(then, now)| then != now) {
            bail!("update 0 runs `{then}` where update {index} runs `{now}`, and a graph would repeat the first");
        }
        ensure!(first.len() == trace.len(), "update {index} runs more or fewer operations than update 0");
    }
    Ok(())
}

/// Moves the second chain of `player`'s weights, and looks for a change in the first chain's state `updates` later.
pub fn keeps_chains_apart<U: Updater>(make: impl Fn() -> U, player: &str, updates: u64) -> Result<()> {
    let (mut plain, mut disturbed) = (make(), make());
    let _ = disturbed.state().tensors()[&format!("{player}.weights")].get(1).g_mul_scalar_(-1.5);
    plain.advance(0..updates);
    disturbed.advance(0..updates);
    match difference(plain.state(), disturbed.state(), player, |tensor| tensor.get(0)) {
        Some(name) => bail!("a change to the weights of {player} 1 changes `{name}` of {player} 0"),
        None => Ok(()),
    }
}

/// The first tensor under `prefix` whose `part` is not the same in both. NaN is another check's business.
fn difference(a: &State, b: &State, prefix: &str, part: impl Fn(&Tensor) -> Tensor) -> Option<String> {
    let others = b.tensors();
    let mut all = a.tensors().into_iter().filter(|(name, _)| name.starts_with(prefix));
    all.find(|(name, tensor)| !part(tensor).allclose(&part(&others[name]), 0.0, 0.0, true)).map(|(name, _)| name)
}

pub fn is_finite(tensor: &Tensor) -> bool {
    tensor.isfinite().all().int64_value(&[]) == 1
}

pub fn length(tensor: &Tensor) -> f64 {
    tensor.norm().double_value(&[])
}
