//! Metrics and feature networks for ganzoo.

mod class_match;
mod classification;
mod copied;
mod features;
mod fid;
mod inception_score;
mod js;
mod kid;
mod mmd;
mod modes;
mod moments;
mod neighbours;
mod shuffle;
mod swd;
mod tiles;

/// What every metric needs.
mod prelude {
    pub use ganzoo_core::eval::Direction::{Higher, Lower};
    pub use ganzoo_core::eval::{Conditions, Direction, Evaluation, Metric, SampleSet};
    pub use ganzoo_core::glossary::{Role, Score};
    pub use ganzoo_core::prelude::*;
    pub use ganzoo_core::tch::{Device, Kind};

    pub type Scores = Vec<(&'static str, f64)>;

    /// The value of a tensor with one element.
    pub fn number(tensor: Tensor) -> f64 {
        tensor.double_value(&[])
    }

    /// `−p ln p` for each probability. A GPU would have to compile libtorch's own `entr` at run time.
    pub fn entropies(probabilities: &Tensor) -> Tensor {
        -probabilities.xlogy(probabilities)
    }
}
