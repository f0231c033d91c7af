fn main() {
    let lib = std::env::var("DEP_GANZOO_TORCH_LIB").expect("ganzoo-torch names libtorch's folder");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{lib}");
}
