//! No accident loses work, or changes a result.

mod accidents;
mod extending;
mod formats;
mod kills;
mod live;
mod memory;
mod moving;
mod outputs;
mod signals;
