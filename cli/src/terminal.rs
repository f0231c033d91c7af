//! Notes and progress on standard error.

use std::cell::Cell;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use ganzoo_core::notes::{Listener, Meter};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

/// How often a log, which cannot show a bar, gets a line instead.
const LINE_EVERY: Duration = Duration::from_secs(30);
/// A quick part of some work would only flicker over that work's own bar.
const PART_DELAY: Duration = Duration::from_secs(3);

pub struct Terminal;

impl Listener for Terminal {
    fn note(&self, text: &str) {
        // The work goes on if nobody is listening.
        let _ = writeln!(io::stderr(), "{text}");
    }

    fn meter(&self, total: u64, part: Option<&str>) -> Box<dyn Meter> {
        let style =
            ProgressStyle::with_template("{bar:32} {pos}/{len}  {eta} left  {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(total).with_style(style).with_message(part.unwrap_or_default().to_owned());
        let shown_from = Instant::now() + part.map_or(Duration::ZERO, |_| PART_DELAY);
        Box::new(Bar { bar, shown_from, last_line: Instant::now().into() })
    }
}

/// A bar with the time left.
struct Bar {
    bar: ProgressBar,
    shown_from: Instant,
    last_line: Cell<Instant>,
}

impl Meter for Bar {
    fn reach(&self, position: u64) {
        if Instant::now() < self.shown_from {
            return;
        }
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

    fn say(&self, message: String) {
        self.bar.set_message(message);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
