//! Finds libtorch as torch-sys does, and refuses another version before minutes of C++ fail against it.

#[path = "src/version.rs"]
mod version;

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    for variable in ["LIBTORCH", "LIBTORCH_USE_PYTORCH"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let Some(lib) = root().map(|root| root.join("lib")).filter(|lib| lib.join("libtorch_cpu.so").exists()) else {
        let needed = version::NEEDED;
        return println!(
            "cargo::error=libtorch {needed} was not found. In a checkout, run `make setup`. Elsewhere, run \
             `pip install torch=={needed}` and set LIBTORCH to that package's folder"
        );
    };
    println!("cargo::rerun-if-changed={}", lib.join("libtorch.so").display());
    match version::check(&lib) {
        Ok(()) => println!("cargo::rustc-env=GANZOO_LIBTORCH_LIB={}", lib.display()),
        Err(message) => println!("cargo::error={message}"),
    }
}

fn root() -> Option<PathBuf> {
    if env::var_os("LIBTORCH_USE_PYTORCH").is_none() {
        return env::var_os("LIBTORCH").map(PathBuf::from);
    }
    let script = "import importlib.util as util; print(util.find_spec('torch').submodule_search_locations[0])";
    let output = Command::new("python3").args(["-c", script]).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}
