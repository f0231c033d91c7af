//! Watches and interrupts a command that is under way.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use ganzoo_records::Line;
use ganzoo_tests::{Outcome, Sandbox};

/// A small run with every kind of state: a multiplier, momenta, noise, several chains and kept samples.
pub const SPEC: &str = "
data: {type: ring, count: 200}
objective: fisher
sampler: sghmc
chains: {generator: 2, critic: 1}
generator: {hidden: [8], norm: batch}
critic: {hidden: [8]}
train: {steps: 120, batch: 8, critic_steps: 1, checkpoint_every: 2, log_every: 1}
eval: {every: 20, samples: 50, metrics: [modes]}
device: cpu
";

/// A `ganzoo` process, which does not outlive the test.
pub struct Live(Option<Child>);

impl Live {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::of(sandbox.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    pub fn of(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    /// How many threads the process has.
    pub fn threads(&self) -> usize {
        fs::read_dir(format!("/proc/{}/task", self.0.as_ref().unwrap().id())).unwrap().count()
    }

    /// Waits until `condition` holds, or the process has ended.
    pub fn until(mut self, condition: impl Fn() -> bool) -> Self {
        let start = Instant::now();
        while !condition() && self.0.as_mut().unwrap().try_wait().unwrap().is_none() {
            assert!(start.elapsed() < Duration::from_secs(120), "the command hangs");
            thread::sleep(Duration::from_millis(3));
        }
        self
    }

    pub fn signal(self, name: &str) -> Self {
        let id = self.0.as_ref().unwrap().id();
        Outcome::of(Command::new("sh").args(["-c", &format!("kill -s {name} {id}")])).ok();
        self
    }

    /// Sends SIGKILL. The outcome has no exit status if that is what ended it.
    pub fn kill(mut self) -> Outcome {
        self.0.as_mut().unwrap().kill().unwrap();
        self.wait()
    }

    pub fn wait(mut self) -> Outcome {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code(), stdout, stderr }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// How many steps a run has logged.
pub fn logged(sandbox: &Sandbox, run: &str) -> usize {
    fs::read_to_string(sandbox.path(&format!("{run}/metrics.jsonl"))).map_or(0, |log| log.matches('\n').count())
}

/// Asserts that two runs have the same state, the same files, and the same log but for its times.
#[track_caller]
pub fn assert_same(sandbox: &Sandbox, run: &str, unbroken: &str) {
    assert!(sandbox.state(run) == sandbox.state(unbroken), "{run} has other weights than {unbroken}");
    let log = |run: &str| -> Vec<Line> {
        let lines = sandbox.read(&format!("{run}/metrics.jsonl"));
        lines.lines().map(|line| Line { seconds: 0.0, ..serde_json::from_str(line).expect(line) }).collect()
    };
    assert_eq!(log(run), log(unbroken));
    let files = |run: &str| -> Vec<String> {
        let entries = walkdir::WalkDir::new(sandbox.path(run)).min_depth(1).sort_by_file_name().into_iter();
        let names = entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned());
        names.filter(|name| !name.contains("tfevents") && !name.ends_with(".safetensors")).collect()
    };
    assert_eq!(files(run), files(unbroken));
    let summary = |run: &str| {
        let summary = ganzoo_records::Summary::read(&sandbox.path(run)).unwrap();
        ganzoo_records::Summary { seconds: 0.0, folder: None, shares: Default::default(), ..summary }
    };
    assert_eq!(summary(run), summary(unbroken));
}
