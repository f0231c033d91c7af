//! Starting up: libtorch, `doctor` and completions.

use std::fs;
use std::process::Command;

use ganzoo_link::version::{self, NEEDED};
use ganzoo_tests::{Outcome, Sandbox, binary, root};

#[test]
fn the_binary_starts_anywhere_with_no_variable_and_keeps_cuda() {
    let sandbox = Sandbox::default();
    let report = Outcome::of(sandbox.command("doctor").env_clear().env("GANZOO_CACHE", sandbox.path("cache"))).ok();
    assert!(report.contains(&format!("libtorch  {NEEDED} in /")) && report.contains("cpu       works"), "{report}");

    let has_cuda = ganzoo_link::folder().join("libtorch_cuda.so").exists();
    assert_eq!(Outcome::of(Command::new("ldd").arg(binary()).env_clear()).ok().contains("libtorch_cuda.so"), has_cuda);
    assert_eq!(report.contains("built for the CPU only"), !has_cuda);
    assert_eq!(report.contains("nvrtc     compiles a kernel"), has_cuda, "{report}");
}

#[test]
fn another_libtorch_on_the_library_path_is_ignored() {
    let sandbox = Sandbox::default();
    for library in ["libtorch.so", "libtorch_cpu.so", "libc10.so"] {
        sandbox.write(library, "not a library");
    }
    Outcome::of(sandbox.command("--version").env("LD_LIBRARY_PATH", sandbox.path(""))).ok();
}

#[test]
fn another_version_is_named_with_its_remedy() {
    let header = "#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR 5\n#define TORCH_VERSION_PATCH 1\n";
    for place in ["torch/headeronly", "torch/csrc/api/include/torch"] {
        let sandbox = Sandbox::default();
        sandbox.write(&format!("include/{place}/version.h"), header);
        fs::create_dir(sandbox.path("lib")).unwrap();
        let message = version::check(&sandbox.path("lib")).unwrap_err();
        assert!(message.contains("found libtorch 2.5.1") && message.contains(&format!("pip install torch=={NEEDED}")));
    }
    assert_eq!(version::found(ganzoo_link::folder()).as_deref(), Some(NEEDED));
}

#[test]
fn every_file_asks_for_the_same_torch() {
    for file in ["requirements.txt", "pyproject.toml", "docs/install.md"] {
        let text = fs::read_to_string(root().join(file)).unwrap();
        let pins: Vec<&str> = text.split("torch==").skip(1).collect();
        assert!(!pins.is_empty() && pins.iter().all(|pin| pin.starts_with(NEEDED)), "{file}");
    }
}

#[test]
fn doctor_fails_on_a_cache_that_cannot_be_written() {
    let sandbox = Sandbox::default();
    sandbox.write(".cache", "a file is in the way");
    let outcome = sandbox.run("doctor");
    assert!(outcome.stdout.contains("set GANZOO_CACHE"));
    outcome.fails(1, &["cache"]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::default();
    sandbox.write("ganzoo.bash", sandbox.run("completions bash").ok());
    let complete = |words: &str| {
        let script = r#"source ganzoo.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _ganzoo ganzoo "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
        Outcome::of(
            Command::new("bash").args(["-c", script, "bash"]).args(words.split(' ')).current_dir(sandbox.path("")),
        )
        .ok()
    };
    assert_eq!(complete("ganzoo exp"), "export\n");
    assert_eq!(complete("ganzoo sample --lat"), "--latents\n");
    for shell in ["zsh", "fish"] {
        assert!(sandbox.run(&format!("completions {shell}")).ok().contains("latents"));
    }
}
