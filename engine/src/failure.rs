//! Failures, in words for a user.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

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
        Err(Failed(text.unwrap_or("unknown error").into()).into())
    })
}

/// Whether the user has asked for libtorch's and Rust's own words.
pub fn wants_backtrace() -> bool {
    std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0")
}

/// An error with its causes, without what tch and libtorch wrap around theirs, unless a backtrace is asked for.
pub fn describe(error: &anyhow::Error) -> String {
    let whole = format!("{error:#}");
    if wants_backtrace() {
        return whole;
    }
    let text = whole.split("Exception raised from").next().unwrap_or_default().split("C++ CapturedTraceback").next();
    let text =
        text.unwrap_or_default().replace("called `Result::unwrap()` on an `Err` value: ", "").replace("Torch(\"", "");
    let text = text.trim_end_matches("\")").trim_end_matches("\\n").trim();
    match text.contains("can't allocate memory") || text.contains("CUDA out of memory") {
        true => "out of memory; lower `train.batch`, `chains`, the networks' size or the number of samples".into(),
        false => text.into(),
    }
}
