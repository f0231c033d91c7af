//! Runs: their folders, and the loop around the training step.

pub mod memory;
pub mod pictures;
pub mod stored;

mod convergence;
mod folder;
mod health;
mod job;
mod journal;
mod observer;
mod start;
mod test_sets;

pub use folder::{RunFolder, lock_folder};
pub use job::Job;
pub use start::check_continues;
pub(crate) use test_sets::unfamiliar_samples;
