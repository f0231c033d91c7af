//! What a CPU kernel written in Rust needs: libtorch's threads, and the widest vector registers.

use std::any::Any;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::slice;
use std::sync::{Mutex, PoisonError};

use tch::{Device, Kind, Tensor};

use crate::ffi;

/// Runs `work` with AVX2 if the processor has it. Mark the closure and all that it calls `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has AVX2.
        return unsafe { wide(work) };
    }
    work()
}

/// Shares `0..count` among libtorch's threads. A second pool would fight them for the cores, since they wait by spinning.
pub fn in_parallel<F: Fn(Range<usize>) + Sync>(count: usize, work: F) {
    /// The work, and a panic that a share of it met. That must not unwind through C++.
    type Job<F> = (F, Mutex<Option<Box<dyn Any + Send>>>);

    extern "C" fn call<F: Fn(Range<usize>)>(job: *const c_void, start: usize, end: usize) {
        // SAFETY: this is the `job` below, which outlives the call.
        let (work, panic) = unsafe { &*job.cast::<Job<F>>() };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| work(start..end))) {
            *panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
        }
    }
    if count == 1 {
        return work(0..1);
    }
    let job: Job<F> = (work, Mutex::default());
    // SAFETY: `call` is made for the type of `job`.
    ffi::check(unsafe { ffi::gz_in_parallel(count, (&raw const job).cast(), call::<F>) });
    if let Some(payload) = job.1.into_inner().unwrap_or_else(PoisonError::into_inner) {
        resume_unwind(payload);
    }
}

/// The elements of a contiguous f32 tensor on the CPU, for threads that each write to their own places.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    start: *mut f32,
    length: usize,
    tensor: PhantomData<&'a Tensor>,
}

// SAFETY: callers of `part` promise that threads do not overlap.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn of(tensor: &'a Tensor) -> Self {
        assert!(tensor.kind() == Kind::Float && tensor.device() == Device::Cpu && tensor.is_contiguous());
        Self { start: tensor.data_ptr().cast(), length: tensor.numel(), tensor: PhantomData }
    }

    /// # Safety
    ///
    /// Nothing else may use these elements meanwhile.
    #[inline(always)]
    pub unsafe fn part(self, start: usize, length: usize) -> &'a mut [f32] {
        assert!(start + length <= self.length);
        // SAFETY: they are in bounds, and the caller's alone.
        unsafe { slice::from_raw_parts_mut(self.start.add(start), length) }
    }

    /// # Safety
    ///
    /// Nothing may write to these elements meanwhile.
    pub unsafe fn read(self, start: usize, length: usize) -> &'a [f32] {
        assert!(start + length <= self.length);
        if length == 0 {
            return &[];
        }
        // SAFETY: they are in bounds, and do not change.
        unsafe { slice::from_raw_parts(self.start.add(start), length) }
    }
}
