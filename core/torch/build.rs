use std::env;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-env-changed=CUDA_HOME");
    let lib = ganzoo_link::folder();
    let root = lib.parent().expect("libtorch's lib folder has a parent");

    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(1).debug(false).warnings(false).include(root.join("include"));
    // As libtorch is built; some of its types have another layout without it.
    build.define("NDEBUG", None);
    if let Some(headers) = &cuda_headers(root).filter(|_| lib.join("libtorch_cuda.so").exists()) {
        build.define("GANZOO_CUDA", None).include(headers).include(headers.join("cccl"));
    }
    build.files(["cpp/torch.cpp", "cpp/cuda.cpp", "cpp/tape.cpp", "cpp/allocations.cpp"]).compile("ganzoo_torch");

    // Cargo puts search paths inside the target folder on the loader's path, so every dependent crate's tests start.
    let alias = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("libtorch");
    let _ = fs::remove_file(&alias);
    symlink(lib, &alias).expect("the build folder is writable");
    println!("cargo::rustc-link-search=native={}", alias.display());
}

/// The headers beside a torch wheel, or those of a CUDA toolkit.
fn cuda_headers(libtorch: &Path) -> Option<PathBuf> {
    let toolkit = env::var_os("CUDA_HOME").map_or_else(|| "/usr/local/cuda".into(), PathBuf::from);
    [libtorch.join("../nvidia/cu13/include"), toolkit.join("include")]
        .into_iter()
        .find(|folder| folder.join("crt/host_config.h").exists())
}
