//! Threads that take runs in turn, spread over this machine's GPUs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use ganzoo_core::spec::{Precision, Spec};
use ganzoo_core::tch::{Cuda, Device};
use ganzoo_core::{device, interrupt};

use crate::failure::catching;

/// One run of a small GAN leaves much of a GPU idle.
const JOBS_PER_GPU: usize = 2;
const TICK: Duration = Duration::from_millis(200);
/// libtorch's kernels expect a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

pub struct Pool {
    pub jobs: usize,
}

impl Pool {
    /// As many runs at once as fill the cores, or the GPUs if the runs use them. A missing device is an error.
    pub fn default_jobs<'a>(specs: impl IntoIterator<Item = &'a Spec>) -> Result<usize> {
        let mut jobs = device::cores();
        for spec in specs {
            jobs = jobs.min(match device::choose(&spec.device)? {
                Device::Cuda(_) if is_free_to_move(spec) => JOBS_PER_GPU * Cuda::device_count() as usize,
                Device::Cuda(_) => JOBS_PER_GPU,
                _ => device::cores() / spec.speed.threads.unwrap_or(1),
            });
        }
        Ok(jobs.max(1))
    }

    /// Does `work` for each spec's index, in order, until all are done or a signal comes, and returns what was done.
    /// Meanwhile, `tick` is told now and then how many are done.
    pub fn run<T: Send>(
        &self,
        specs: &[Spec],
        work: impl Fn(usize, Device) -> Result<T> + Sync,
        tick: impl Fn(usize),
    ) -> Result<Vec<(usize, Result<T>)>> {
        // Whether a GPU may round to TF32 is set for the whole process, so runs that disagree must not overlap.
        let rounds = |index: &usize| Cuda::is_available() && specs[*index].speed.precision != Precision::F32;
        let (rounding, exact): (Vec<usize>, Vec<usize>) = (0..specs.len()).partition(rounds);
        let mut results = Vec::new();
        for queue in [exact, rounding] {
            let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
            let take = || queue.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !interrupt::requested());
            thread::scope(|scope| -> Result<()> {
                for worker in 0..self.jobs.min(queue.len()) {
                    let (sender, work) = (sender.clone(), &work);
                    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                        while let Some(&index) = take() {
                            let result = catching(|| work(index, device_for(&specs[index], worker)?));
                            let _ = sender.send((index, result));
                        }
                    })?;
                }
                drop(sender);
                loop {
                    match receiver.recv_timeout(TICK) {
                        Err(RecvTimeoutError::Disconnected) => return Ok(()),
                        result => results.extend(result),
                    }
                    tick(results.len());
                }
            })?;
        }
        Ok(results)
    }
}

/// Whether the spec leaves the choice of a GPU to us.
fn is_free_to_move(spec: &Spec) -> bool {
    !spec.device.contains(':')
}

fn device_for(spec: &Spec, worker: usize) -> Result<Device> {
    let Device::Cuda(named) = device::choose(&spec.device)? else { return Ok(Device::Cpu) };
    let index = if is_free_to_move(spec) { worker % Cuda::device_count() as usize } else { named };
    ganzoo_core::torch::use_own_stream(index);
    Ok(Device::Cuda(index))
}
