//! From errors to exit statuses.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use anyhow::Result;

/// Work that was well specified, and did not finish. Any other error is bad input.
#[derive(Debug)]
pub struct Failed(pub String);

impl fmt::Display for Failed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Failed {}

/// Runs `work`, turning a panic, which is how tch reports libtorch's errors, into a [`Failed`].
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        // libtorch appends its own stack.
        let text = text.unwrap_or("unknown error").split("Exception raised from").next().unwrap_or_default();
        Err(Failed(text.trim_end_matches("\\n").trim().into()).into())
    })
}

/// Runs a command: 0 if it is done, 1 if its work failed, 2 if its input was bad.
pub fn exit_code(command: impl FnOnce() -> Result<()>) -> ExitCode {
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        panic::set_hook(Box::new(|_| {}));
    }
    let Err(error) = catching(command) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<Failed>() { 1 } else { 2 })
}
