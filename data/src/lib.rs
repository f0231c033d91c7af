//! Sources of real samples: generated mixtures, files, and public data sets by name.
#![warn(missing_docs)]

mod archive;
mod binary;
mod cache;
mod cifar;
mod idx;
mod images;
mod mixtures;
mod names;
mod npy;
mod open;
mod published;
mod splits;
mod stacked_mnist;
mod table;

pub use npy::write_npy;
pub use open::{is_array, is_part_of_folder, open, open_all_for, open_for};
pub use published::Published;
