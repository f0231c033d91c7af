//! Notes and progress for the user. They go to the program's [`Listener`], and without one they go nowhere.

use std::sync::OnceLock;

static LISTENER: OnceLock<&'static dyn Listener> = OnceLock::new();

/// What shows notes and progress.
pub trait Listener: Sync {
    /// Shows a line.
    fn note(&self, text: &str);

    /// Starts to show work of `total` units. A `part` of other work has a name.
    fn meter(&self, total: u64, part: Option<&str>) -> Box<dyn Meter>;
}

/// Shows the progress of one piece of work, until it is dropped.
pub trait Meter {
    /// This many units are done.
    fn reach(&self, position: u64);

    /// How the work stands.
    fn say(&self, message: String);
}

/// Sets the listener, unless there is one.
pub fn listen(listener: &'static dyn Listener) {
    LISTENER.get_or_init(|| listener);
}

/// Tells the user something. [`note!`](crate::note) formats it first.
pub fn tell(text: &str) {
    LISTENER.get().inspect(|listener| listener.note(text));
}

/// Tells the user something.
#[macro_export]
macro_rules! note {
    ($($arguments:tt)*) => { $crate::notes::tell(&format!($($arguments)*)) };
}

/// The progress of long work.
pub struct Progress(Option<Box<dyn Meter>>);

impl Progress {
    /// For a command's main work.
    pub fn new(total: u64) -> Self {
        Self(LISTENER.get().map(|listener| listener.meter(total, None)))
    }

    /// For a part of it, which is shown only if it takes a while.
    pub fn of_part(name: &str, total: u64) -> Self {
        Self(LISTENER.get().map(|listener| listener.meter(total, Some(name))))
    }

    /// This many units are done.
    pub fn reach(&self, position: u64) {
        self.0.iter().for_each(|meter| meter.reach(position));
    }

    /// How the work stands.
    pub fn say(&self, message: String) {
        if let Some(meter) = &self.0 {
            meter.say(message);
        }
    }
}
