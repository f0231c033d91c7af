//! A run's folder.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::checkpoint::Checkpoint;
use crate::checkpoint::Header;
use crate::device::{self, Request};
use crate::train::Gan;
use anyhow::{Context, Result, bail, ensure};
use ganzoo_core::files::PARTIAL_PREFIX;
use ganzoo_core::tch::Device;
use ganzoo_core::tensor_file::Damaged;

/// One to resume from, and one in case that is damaged.
const CHECKPOINTS_KEPT: usize = 2;

pub struct RunFolder {
    path: PathBuf,
    lock: Option<File>,
}

/// Makes a folder if it is missing, and holds it against other processes until the file is dropped.
pub fn lock_folder(path: &Path) -> Result<File> {
    let open = || fs::create_dir_all(path).and_then(|()| File::create(path.join(".lock")));
    let lock = open().with_context(|| format!("cannot write in {}", path.display()))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another process is writing {}", path.display()),
        other => other.with_context(|| format!("cannot lock {}", path.display())).map(|()| lock),
    }
}

impl RunFolder {
    /// Claims a folder for a new run. It must be new or empty.
    pub fn create(path: &Path) -> Result<Self> {
        let check_vacant = || {
            let shown = path.display();
            ensure!(
                !path.join("spec.yaml").exists() || !path.join(".lock").exists(),
                "{shown} already holds a run; continue it with `ganzoo resume {shown}`, or choose another --out"
            );
            let ours = |name: String| name == ".lock" || name.starts_with(PARTIAL_PREFIX);
            ensure!(names(path).into_iter().all(ours), "{shown} is not empty; choose another --out");
            Ok(())
        };
        // The first check keeps a lock file out of someone else's folder, and the second closes the race.
        check_vacant()?;
        let folder = Self::claim(path)?;
        check_vacant().map(|()| folder)
    }

    /// Claims `path`, or else `path-2`, `path-3` and so on.
    pub fn create_numbered(path: &Path) -> Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path)).with_context(|| format!("cannot make {}", path.display()))?;
        let mut candidate = path.to_owned();
        for number in 2.. {
            match fs::create_dir(&candidate) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    candidate = format!("{}-{number}", path.display()).into()
                }
                _ => break,
            }
        }
        Self::create(&candidate)
    }

    /// Claims a folder for writing, whether or not it holds a run yet.
    pub fn claim(path: &Path) -> Result<Self> {
        Self { path: path.into(), lock: None }.lock()
    }

    /// Opens a run for reading.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self { path: path.into(), lock: None };
        ensure!(folder.spec_path().is_file(), "{} is not a run's folder: it has no spec.yaml", path.display());
        Ok(folder)
    }

    /// Holds the folder against other processes.
    pub fn lock(mut self) -> Result<Self> {
        self.lock = Some(lock_folder(&self.path)?);
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn spec_path(&self) -> PathBuf {
        self.path.join("spec.yaml")
    }

    /// The place of a picture.
    pub fn picture(&self, name: &str) -> PathBuf {
        self.path.join("samples").join(format!("{name}.png"))
    }

    /// The newest whole checkpoint, if any was written.
    pub fn latest_checkpoint(&self) -> Result<Option<Checkpoint>> {
        let found = self.by_step("checkpoints");
        for (_, path) in found.iter().rev() {
            match Checkpoint::load(path) {
                Err(error) if error.is::<Damaged>() => note!("warning: {error:#}; falling back to the one before"),
                other => return other.map(Some),
            }
        }
        ensure!(
            found.is_empty(),
            "every checkpoint in {} is damaged; remove them to start from step 0",
            self.path.display()
        );
        Ok(None)
    }

    /// The run at its newest checkpoint, on the `device` of this name. With none, it is on the device that it asks for
    /// if that is here, and else on the CPU.
    pub fn gan(&self, device: Option<&str>) -> Result<Gan> {
        let checkpoint =
            self.latest_checkpoint()?.with_context(|| format!("{} has no checkpoint yet", self.path.display()))?;
        let Header { spec, data, .. } = &checkpoint.header;
        let own = || Request::of(spec, data).and_then(Request::choose).unwrap_or(Device::Cpu);
        Gan::restore(&checkpoint, device.map(device::choose).transpose()?.unwrap_or_else(own))
    }

    /// Writes a checkpoint, and only then removes old ones.
    pub fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        checkpoint.save(&self.path.join(format!("checkpoints/{}.safetensors", step_name(checkpoint.header.step))))?;
        self.by_step("checkpoints")
            .iter()
            .rev()
            .skip(CHECKPOINTS_KEPT)
            .try_for_each(|(_, path)| Ok(fs::remove_file(path)?))
    }

    /// Readies the folder to go on from `step`, removing what a killed run wrote after that.
    pub fn rewind(&self, step: u64) -> Result<()> {
        for part in ["", "checkpoints", "samples"] {
            let folder = self.path.join(part);
            fs::create_dir_all(&folder)?;
            let partial = names(&folder)
                .into_iter()
                .filter(|name| name.starts_with(PARTIAL_PREFIX))
                .map(|name| folder.join(name));
            let later = self.by_step(part).into_iter().filter(|(own, _)| *own > step).map(|(_, path)| path);
            partial.chain(later).try_for_each(fs::remove_file)?;
        }
        Ok(())
    }

    /// The files of a subfolder that are named for a step, in order.
    fn by_step(&self, part: &str) -> Vec<(u64, PathBuf)> {
        let folder = self.path.join(part);
        let step = |name: &str| name.strip_prefix("step-")?.split_once('.')?.0.parse().ok();
        let mut files: Vec<_> =
            names(&folder).iter().filter_map(|name| Some((step(name)?, folder.join(name)))).collect();
        files.sort();
        files
    }
}

/// What a step's checkpoint and picture are called.
pub fn step_name(step: u64) -> String {
    format!("step-{step:08}")
}

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect()
}
