//! Specs, training, runs and comparisons. It composes the plugins that are linked into the program, and names none.
//!
//! A [`spec::Spec`] describes a run, and a [`train::Trainer`] takes its steps. A [`run::Job`] adds its folder, and
//! [`compare`] many runs. Nothing here prints: notes and progress go to [`ganzoo_core::notes`].

#[macro_use(note)]
extern crate ganzoo_core;

pub mod checkpoint;
pub mod compare;
pub mod device;
pub mod distance;
pub mod evaluator;
pub mod export;
pub mod failure;
pub mod memory;
pub mod predict;
pub mod run;
pub mod sample;
pub mod spec;
pub mod train;

mod tensorboard;
