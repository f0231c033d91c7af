fn main() {
    // The built-in specs are embedded.
    println!("cargo::rerun-if-changed=../specs");
}
