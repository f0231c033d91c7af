//! The CUDA path, on the stand-in devices of `scripts/stand-in`.

mod agreement;
mod comparing;
mod counts;
mod devices;
mod stand_in;
