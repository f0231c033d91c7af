//! Runs a program on the stand-in devices, and reads their counts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_tests::{Outcome, Sandbox, binary, root};

/// A small run on the images of [`with_images`].
pub const IMAGES: &str = "
data: {type: npy, path: images.npy}
objective: standard
generator: {width: 4}
critic: {width: 4}
train: {steps: 4, batch: 4, critic_steps: 1, log_every: 1000, checkpoint_every: 1000}
eval: {metrics: [], every: 1000}
";

pub fn with_images(spec: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(spec);
    let pixels = stream(0, "images", Device::Cpu).uniform(&[100, 32, 32, 3]) * 255.0;
    pixels.to_kind(Kind::Uint8).write_npy(sandbox.path("images.npy")).unwrap();
    sandbox
}

/// `program` with these arguments, split at spaces.
pub fn command(sandbox: &Sandbox, program: &Path, arguments: &str) -> Command {
    let mut command = Command::new(root().join("scripts/stand-in"));
    command.arg(program).args(arguments.split_whitespace()).current_dir(sandbox.path(""));
    command.env_remove("RUST_BACKTRACE").env_remove("CUDA_VISIBLE_DEVICES");
    command.env("GANZOO_CACHE", sandbox.path(".cache")).env("STAND_IN_COUNTS", sandbox.path("counts.tsv"));
    command
}

pub fn ganzoo(sandbox: &Sandbox, arguments: &str) -> Command {
    command(sandbox, &binary(), arguments)
}

/// The counts of a `ganzoo` command that succeeds.
#[track_caller]
pub fn counted(sandbox: &Sandbox, arguments: &str) -> Counts {
    Outcome::of(&mut ganzoo(sandbox, arguments)).ok();
    Counts::take(sandbox)
}

#[derive(Debug, Default)]
pub struct Counts {
    /// By kind and name.
    pub counts: BTreeMap<(String, String), i64>,
    /// The processes that used each device.
    pub processes: BTreeMap<String, BTreeSet<String>>,
}

impl Counts {
    /// All that was counted in `sandbox` since the last call.
    pub fn take(sandbox: &Sandbox) -> Self {
        let (mut all, path) = (Self::default(), sandbox.path("counts.tsv"));
        for line in fs::read_to_string(&path).unwrap_or_default().lines() {
            let [process, device, kind, name, count] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            *all.counts.entry((kind.into(), name.into())).or_default() += count.parse::<i64>().unwrap();
            all.processes.entry(device.into()).or_default().insert(process.into());
        }
        fs::write(path, "").unwrap();
        all
    }

    /// What this has more of than `other`.
    pub fn beyond(mut self, other: &Counts) -> Self {
        self.counts.iter_mut().for_each(|(key, count)| *count -= other.counts.get(key).unwrap_or(&0));
        self.counts.retain(|_, count| *count != 0);
        self
    }

    /// The sum of those that have this kind or this name.
    pub fn of(&self, wanted: &str) -> i64 {
        self.counts.iter().filter(|((kind, name), _)| kind == wanted || name == wanted).map(|(_, count)| count).sum()
    }
}
