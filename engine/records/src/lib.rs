//! What runs and comparisons write, and what follows from those records alone. It does not link libtorch.

pub mod convergence;
pub mod plan;
pub mod scores;
pub mod statistics;

mod flags;
mod run;

pub use flags::Flag;
pub use run::{Floor, FromNewerRelease, Line, MapPoint, Status, Summary};
