//! Links a binary to libtorch.
