//! The traits that ganzoo's plugins implement, and the machinery that composes them.
//!
//! A plugin is a spec, declared with [`plugin!`], and the object that it builds: an [`objective::Objective`], a
//! [`sampler::PosteriorSampler`], a [`model::Generator`], a [`model::Critic`] and so on. A [`spec::Spec`] names one of
//! each, and a [`train::Trainer`] plays them against each other.
#![warn(missing_docs)]

// Lets the macros name this crate by one path, inside it and out.
extern crate self as ganzoo_core;

pub mod augment;
pub mod checkpoint;
pub mod data;
pub mod device;
pub mod eval;
pub mod files;
pub mod game;
pub mod interrupt;
pub mod memory;
pub mod model;
pub mod nn;
pub mod objective;
pub mod plane;
pub mod random;
pub mod registry;
pub mod sampler;
pub mod schedule;
pub mod spec;
pub mod state;
pub mod train;
pub mod units;

mod plugin;

pub use {anyhow, ganzoo_torch as torch, schemars, serde, serde_json, tch};
#[doc(hidden)]
pub use {inventory, typetag};

/// What most plugins need.
pub mod prelude {
    pub use anyhow::{Context, Result, bail, ensure};
    pub use tch::Tensor;

    pub use crate::game::{Game, Loss, Part, Samples, Value, Variable};
    pub use crate::objective::{Estimate, Needs, Objective, ObjectiveSpec, Regularizer, RegularizerSpec, Setup};
    pub use crate::sampler::{Keeping, PosteriorSampler, SamplerSetup, SamplerSpec};
    pub use crate::schedule::{Schedule, Step};
    pub use crate::{choices, options, plugin};
}

/// Tells the user something on standard error. Unlike `eprintln!`, it goes on if nobody is listening.
#[macro_export]
macro_rules! note {
    ($($arguments:tt)*) => {{
        use ::std::io::Write as _;
        let _ = writeln!(::std::io::stderr(), $($arguments)*);
    }};
}
