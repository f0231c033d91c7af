//! Threads that take work in turn. Each does it itself on a CPU, and hands it to a process on a GPU.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use ganzoo_core::interrupt;
use ganzoo_core::tch::Device;

use super::data_cache::DataCache;
use super::placement::Placement;
use super::work::Work;
use super::worker;
use crate::failure::catching;

const TICK: Duration = Duration::from_millis(200);
/// libtorch's kernels expect a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

/// A place in the queue, and what [`Work::perform`] gave.
type Done = (usize, Result<Option<f64>>);

pub struct Pool<'a> {
    pub jobs: usize,
    pub placement: Placement,
    pub data_cache: &'a DataCache,
}

impl Pool<'_> {
    /// Does the work of `queue`, in order, until all is done or a signal comes, and returns what was done. Meanwhile,
    /// `progress` hears which step each has reached, and `tick` is told now and then how many are done.
    pub fn run(&self, queue: &[Work], progress: impl Fn(usize, u64) + Sync, tick: impl Fn(usize)) -> Result<Vec<Done>> {
        let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
        let take =
            || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&it| it < queue.len() && !interrupt::requested());
        thread::scope(|scope| {
            for job in 0..self.jobs.min(queue.len()) {
                let (sender, progress) = (sender.clone(), &progress);
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    while let Some(index) = take() {
                        let result = catching(|| self.perform(&queue[index], job, &|step| progress(index, step)));
                        let _ = sender.send((index, result));
                    }
                })?;
            }
            drop(sender);
            let mut results = Vec::new();
            loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Disconnected) => return Ok(results),
                    result => results.extend(result),
                }
                tick(results.len());
            }
        })
    }

    fn perform(&self, work: &Work, job: usize, progress: &(dyn Fn(u64) + Sync)) -> Result<Option<f64>> {
        match work.spec().map_or(&[][..], |spec| self.placement.gpus(spec)) {
            [] => work.perform(self.data_cache, Device::Cpu, progress),
            gpus => worker::delegate(work, gpus[job % gpus.len()], progress),
        }
    }
}
