//! No accident loses work, or changes a result.

mod accidents;
mod kills;
mod live;
