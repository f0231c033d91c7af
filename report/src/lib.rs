//! Tables, plots and HTML reports from ganzoo's run folders. This crate reads folders only and does not link libtorch.

pub mod pictures;
pub mod plan;
pub mod scores;
pub mod statistics;

mod chart;
mod comparison;
mod curves;
mod folder;
mod gallery;
mod output;
mod palette;
mod records;
mod run;
mod settings;
mod text;

pub use chart::{Axis, Chart, Series, line_chart};
pub use comparison::write_comparison;
pub use records::{Line, MapPoint, Status, Summary};
pub use run::write_run;
pub use text::csv_text;
