//! Links a binary to libtorch, so that it starts from any folder with no variable set.
//!
//! Cargo does not pass link arguments on to dependent crates, so each binary has this `build.rs`:
//!
//! ```ignore
//! fn main() {
//!     ganzoo_link::libtorch();
//! }
//! ```
#![warn(missing_docs)]

pub mod version;

use std::env;
use std::path::Path;

/// The folder of the libraries that this build uses.
pub fn folder() -> &'static Path {
    Path::new(env!("GANZOO_LIBTORCH_LIB"))
}

/// Gives Cargo the link arguments for every binary and test of the calling crate.
///
/// The binary looks for libtorch in [`folder`], or in `GANZOO_RPATH` if that is set during the build.
pub fn libtorch() {
    println!("cargo::rerun-if-env-changed=GANZOO_RPATH");
    let folders = env::var("GANZOO_RPATH").unwrap_or_else(|_| folder().display().to_string());
    // NVRTC opens a library of its own by name, and only the program's path can lead it to the torch package's copy.
    let with_cuda = folders.split(':').map(|lib| format!("{lib}:{lib}/../../nvidia/cu13/lib"));
    let search_path = with_cuda.collect::<Vec<_>>().join(":");
    let arguments = [
        // RPATH outranks LD_LIBRARY_PATH, where a cluster's modules often put another libtorch. RUNPATH does not.
        &["--disable-new-dtags", "-rpath", &search_path][..],
        // libtorch.so brings in libtorch_cuda.so, and the linker would drop both if no code named them.
        &["--push-state", "--no-as-needed", "-ltorch", "--pop-state"],
        // With another version installed, the program must get far enough to say so.
        &["-z", "lazy"],
    ];
    for argument in arguments.concat() {
        println!("cargo::rustc-link-arg=-Xlinker\ncargo::rustc-link-arg={argument}");
    }
}
