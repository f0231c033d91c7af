//! Runs: their folders, and the loop around the training step.

pub mod memory;
pub mod pictures;
pub mod stored;

mod folder;
mod health;
mod job;
mod journal;
mod observer;
mod start;

pub use folder::{RunFolder, lock_folder};
pub use job::Job;
pub use start::check_continues;
