//! Which libtorch is needed, and which one a folder holds.

use std::fs;
use std::path::Path;

/// The only version whose C++ interface the bindings match.
pub const NEEDED: &str = "2.11.0";

/// Where libtorch states its version, since 2.9 and before.
const HEADERS: [&str; 2] =
    ["../include/torch/headeronly/version.h", "../include/torch/csrc/api/include/torch/version.h"];

/// The version of the libtorch whose libraries are in `lib`, if its headers are beside them.
pub fn found(lib: &Path) -> Option<String> {
    let header = HEADERS.iter().find_map(|header| fs::read_to_string(lib.join(header)).ok())?;
    let part = |name| header.split(&format!("#define TORCH_VERSION_{name} ")).nth(1)?.split_whitespace().next();
    Some([part("MAJOR")?, part("MINOR")?, part("PATCH")?].join("."))
}

/// Fails, with the command that mends it, if `lib` holds another version than [`NEEDED`].
pub fn check(lib: &Path) -> Result<(), String> {
    match found(lib) {
        Some(found) if found != NEEDED => Err(format!(
            "found libtorch {found} in {}, and ganzoo needs {NEEDED}; run `pip install torch=={NEEDED}` in that environment",
            lib.display()
        )),
        _ => Ok(()),
    }
}
