//! Work on a GPU, in a process of its own.
//!
//! Threads cannot share CUDA safely: libtorch loads some of its libraries without a lock, and one thread's search for
//! kernels breaks another's capture. A crash would also take every run with it.
//!
//! The worker reads one line of JSON, and answers in lines of JSON. It stops, with a checkpoint, when its input closes.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ganzoo_core::interrupt;
use ganzoo_core::tch::Device;
use ganzoo_core::torch;
use serde::{Deserialize, Serialize};

use super::data_cache::DataCache;
use super::tasks;
use super::work::Work;
use crate::failure::{Failed, catching, describe};

const POLL: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
enum Message {
    Step(u64),
    Ended(Result<Option<f64>, String>),
}

/// As [`Work::perform`] on the GPU of this index, in a new process.
pub fn delegate(work: &Work, gpu: usize, progress: &(dyn Fn(u64) + Sync)) -> Result<Option<f64>> {
    // This path leads to the running program even after a rebuild has replaced its file.
    let mut command = Command::new("/proc/self/exe");
    command.arg0("ganzoo").args(["compare", "-", "--worker", &gpu.to_string()]);
    let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start a process")?;
    let (mut input, output) = (worker.stdin.take().expect("it is piped"), worker.stdout.take().expect("it is piped"));
    // A worker that cannot be written to has died, which its status tells below.
    let _ = writeln!(input, "{}", serde_json::to_string(work)?);

    let outcome = thread::scope(|scope| {
        let listener = scope.spawn(|| listen(output, progress));
        while !listener.is_finished() && !interrupt::requested() {
            thread::sleep(POLL);
        }
        drop(input);
        listener.join().expect("listening does not panic")
    });
    let status = worker.wait()?;
    match outcome {
        Some(outcome) => outcome.map_err(|message| Failed(message).into()),
        None if interrupt::requested() => Ok(None),
        None => {
            let message = format!("its process on cuda:{gpu} crashed ({status})");
            if let Work::Run(_, folder) = work {
                // It may have died before it made its folder.
                let _ = tasks::record_failure(folder.as_ref(), message.clone());
            }
            bail!(Failed(message))
        }
    }
}

/// How the work ended, unless the worker died first.
fn listen(output: impl io::Read, progress: &dyn Fn(u64)) -> Option<Result<Option<f64>, String>> {
    let mut outcome = None;
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        match serde_json::from_slice(&line) {
            Ok(Message::Step(step)) => progress(step),
            Ok(Message::Ended(ended)) => outcome = Some(ended),
            // A plugin printed this.
            Err(_) => note!("{}", String::from_utf8_lossy(&line)),
        }
    }
    outcome
}

/// The worker's side.
pub fn serve(gpu: usize) -> Result<()> {
    let work: Work = serde_json::from_str(&io::stdin().lines().next().context("a worker was given no work")??)?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt::flag().store(true, Ordering::Relaxed);
    });
    // The comparison may have been killed, and the run must still save.
    let tell = |message: Message| drop(writeln!(io::stdout(), "{}", serde_json::json!(message)));
    let outcome = catching(|| {
        torch::use_device(gpu);
        work.perform(&DataCache::quiet(), Device::Cuda(gpu), &|step| tell(Message::Step(step)))
    });
    tell(Message::Ended(outcome.map_err(|error| describe(&error))));
    Ok(())
}
