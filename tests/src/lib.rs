//! Drives the `ganzoo` binary as a user would.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

// Links every plugin, for the tests that call the library.
use ganzoo as _;
use ganzoo_core::tch::Tensor;
use ganzoo_engine::run::RunFolder;
use tempfile::TempDir;

/// The repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are inside the repository")
}

/// The binary that cargo built beside this test.
pub fn binary() -> PathBuf {
    let test = env::current_exe().expect("a test knows its own path");
    test.ancestors()
        .find(|it| it.ends_with("build"))
        .expect("a test lies in cargo's build folder")
        .with_file_name("ganzoo")
}

/// The Python that has PyTorch.
pub fn python() -> Command {
    let mut command = Command::new(env::var_os("GANZOO_PYTHON").expect("`make test` sets GANZOO_PYTHON"));
    // PyTorch is installed without bytecode, and compiling it on every import takes seconds.
    command.env_remove("PYTHONDONTWRITEBYTECODE");
    command
}

/// Says that a test was skipped for want of a system package. CI installs them all, so there it fails.
pub fn skip(missing: &str) {
    assert!(env::var_os("CI").is_none(), "CI lacks {missing}");
    say_skipped(missing);
}

/// Says that a test was skipped, where the test runner does not hide it.
pub fn say_skipped(missing: &str) {
    let test = std::thread::current();
    let line = format!("skipped {}: it needs {missing}\n", test.name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).expect("standard error is open");
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code(), stdout, stderr }
    }

    /// Asserts success, and gives the standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Asserts this exit status, and that the message holds each of `parts`.
    #[track_caller]
    pub fn fails(self, code: i32, parts: &[&str]) -> String {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        parts.iter().for_each(|part| assert!(self.stderr.contains(part), "`{part}` is not in:\n{}", self.stderr));
        self.stderr
    }
}

/// An empty working folder, with its own cache.
pub struct Sandbox(TempDir);

impl Default for Sandbox {
    fn default() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }
}

impl Sandbox {
    /// A folder that holds `spec.yaml`.
    pub fn with_spec(spec: &str) -> Self {
        let sandbox = Self::default();
        sandbox.write("spec.yaml", spec);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("the folder is made");
        fs::write(path, contents).expect("the file is written");
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).expect(name)
    }

    /// `ganzoo` with these arguments, split at spaces, in this folder and with no library path set.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
            .env_remove("LD_LIBRARY_PATH")
            .env_remove("LIBTORCH")
            .env_remove("RUST_BACKTRACE")
            .env("GANZOO_CACHE", self.path(".cache"));
        command
    }

    /// A shell script in this folder, in which `$0` is `ganzoo`.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(binary()).current_dir(self.0.path()).env("GANZOO_CACHE", self.path(".cache"));
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Every tensor of a run's newest checkpoint.
    #[track_caller]
    pub fn state(&self, run: &str) -> BTreeMap<String, Tensor> {
        let checkpoint = RunFolder::open(&self.path(run)).and_then(|folder| folder.latest_checkpoint());
        checkpoint.expect("the run opens").expect("the run has a checkpoint").tensors
    }
}
