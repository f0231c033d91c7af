//! What connects ganzoo to a researcher's other tools.

mod export;
mod start;
mod tensorboard;

use ganzoo_tests::{Outcome, Sandbox, python, root};

/// Runs one of the Python checks beside this file, in the sandbox.
fn check_in_python(sandbox: &Sandbox, script: &str, arguments: &[&str]) {
    let script = root().join("tests/tests/tools").join(script);
    Outcome::of(python().arg(script).args(arguments).current_dir(sandbox.path(""))).ok();
}
