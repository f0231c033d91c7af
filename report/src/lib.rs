//! Tables, plots and HTML reports from ganzoo's run folders. This crate reads folders only and does not link libtorch.

pub mod pictures;
pub mod verdict;

mod chart;
mod comparison;
mod curves;
mod diagnostics;
mod folder;
mod gallery;
mod output;
mod palette;
mod plots;
mod run;
mod scores;
mod settings;
mod text;

pub use chart::{Axis, Chart, Series};
pub use comparison::write_comparison;
use ganzoo_records::{Flag, Floor, Line, Status, Summary, plan, statistics};
pub use run::write_run;
pub use text::csv_text;
