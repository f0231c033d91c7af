//! Specs, training, resuming, and the commands that use a run.

mod default_quality;
mod distance;
mod engine;
mod fixtures;
mod formulas;
mod models;
mod objectives;
mod posterior;
mod predicting;
mod properties;
mod recent_networks;
mod resuming;
mod runs;
mod sampling;
mod shipped;
mod specs;
mod starting;
mod walking;
mod warm_start;
