//! Its presence also makes `cargo test` build the binary that the other tests drive.

use std::process::Command;

#[test]
fn starts_from_another_folder_with_no_variable_set() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_ganzoo")).arg("--version").env_clear().current_dir("/").output().unwrap();
    assert!(output.stdout.starts_with(b"ganzoo "), "{output:?}");
}
