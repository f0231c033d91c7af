//! Downloads of data sets and pretrained weights.

pub mod hub;

mod file;

use std::io::Write;
use std::time::Duration;

pub use file::{Checksum, fetch};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// How long a server may stay silent. A firewall that drops packets gives no other sign.
const PATIENCE: Duration = Duration::from_secs(20);
/// How often in a row a transfer may break off.
const ATTEMPTS: usize = 3;

/// Says that a download starts, and gives its bar.
fn announce(what: &str) -> ProgressBar {
    // A closed pipe is no reason to stop.
    let _ = writeln!(std::io::stderr(), "downloading {what}");
    let style =
        ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left").expect("a fixed template");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
