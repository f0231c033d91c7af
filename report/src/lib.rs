//! Tables, plots and HTML reports from ganzoo's run folders. This crate reads folders only and does not link libtorch.

pub mod pictures;
pub mod plan;
pub mod scores;
pub mod statistics;
pub mod verdict;

mod chart;
mod comparison;
mod curves;
mod diagnostics;
mod flags;
mod folder;
mod gallery;
mod output;
mod palette;
mod plots;
mod records;
mod run;
mod settings;
mod text;

pub use chart::{Axis, Chart, Series};
pub use comparison::write_comparison;
pub use flags::Flag;
pub use records::{Floor, FromNewerRelease, Line, MapPoint, Status, Summary};
pub use run::write_run;
pub use text::csv_text;
