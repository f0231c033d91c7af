//! Progress on standard error.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

/// How often a log, which cannot show a bar, gets a line instead.
const LINE_EVERY: Duration = Duration::from_secs(30);

/// A bar with the time left.
pub struct Progress {
    bar: ProgressBar,
    last_line: Cell<Instant>,
}

impl Progress {
    pub fn new(total: u64) -> Self {
        let style =
            ProgressStyle::with_template("{bar:32} {pos}/{len}  {eta} left  {wide_msg}").expect("a valid template");
        Self { bar: ProgressBar::new(total).with_style(style), last_line: Instant::now().into() }
    }

    pub fn reach(&self, position: u64) {
        let resumed = self.bar.position() == 0 && position > 1;
        self.bar.set_position(position);
        if resumed {
            self.bar.reset_eta();
        }
        if self.bar.is_hidden() && self.last_line.get().elapsed() > LINE_EVERY {
            self.last_line.set(Instant::now());
            let total = self.bar.length().unwrap_or(0);
            note!("{position}/{total}  {} left  {}", HumanDuration(self.bar.eta()), self.bar.message());
        }
    }

    pub fn say(&self, message: String) {
        self.bar.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
