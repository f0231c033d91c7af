//! No accident loses work, or changes a result.

mod accidents;
mod formats;
mod kills;
mod live;
