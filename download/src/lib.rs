//! Downloads of pretrained weights.

pub mod hub;
