//! The contract between ganzoo and its plugins: the traits, the game, the layers, the state and the registry.
//!
//! A plugin is a spec, declared with [`plugin!`], and the object that it builds: an [`objective::Objective`], a
//! [`sampler::PosteriorSampler`], a [`model::Generator`], a [`model::Critic`] and so on. The engine composes them.
#![warn(missing_docs)]

// Lets the macros name this crate by one path, inside it and out.
extern crate self as ganzoo_core;

pub mod augment;
pub mod data;
pub mod eval;
pub mod files;
pub mod game;
pub mod head;
pub mod interrupt;
pub mod model;
pub mod nn;
pub mod notes;
pub mod objective;
pub mod plane;
pub mod random;
pub mod registry;
pub mod sampler;
pub mod schedule;
pub mod spec;
pub mod state;
pub mod tensor_file;
pub mod threads;
pub mod units;
pub mod update;

mod plugin;
mod setup;

pub use ganzoo_glossary::describe;
pub use {anyhow, ganzoo_glossary as glossary, ganzoo_torch as torch, schemars, serde, serde_json, tch};
#[doc(hidden)]
pub use {inventory, typetag};

/// What most plugins need.
pub mod prelude {
    pub use anyhow::{Context, Result, bail, ensure};
    pub use ganzoo_glossary::Logged;
    pub use tch::Tensor;

    pub use crate::data::Shape;
    pub use crate::game::{Game, Loss, Output, Part, Samples, Turn, Value, Variable};
    pub use crate::objective::{Estimate, Needs, Objective, ObjectiveSpec, Regularizer, RegularizerSpec, Setup};
    pub use crate::sampler::{Keeping, PosteriorSampler, SamplerSetup, SamplerSpec};
    pub use crate::schedule::{Ramp, Schedule, Step};
    pub use crate::{choices, describe, options, plugin};
}
