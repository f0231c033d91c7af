//! Conformance checks for plugins.
