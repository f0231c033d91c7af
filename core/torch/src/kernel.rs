//! What a CPU kernel written in Rust needs: libtorch's threads, and the widest vector registers.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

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
    extern "C" fn call<F: Fn(Range<usize>)>(work: *const c_void, start: usize, end: usize) {
        // SAFETY: this is the `work` below, which outlives the call.
        unsafe { (*work.cast::<F>())(start..end) }
    }
    if count == 1 {
        return work(0..1);
    }
    // SAFETY: `call` is made for the type of `work`.
    ffi::check(unsafe { ffi::gz_in_parallel(count, (&raw const work).cast(), call::<F>) });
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
        // SAFETY: they are in bounds, and do not change.
        unsafe { slice::from_raw_parts(self.start.add(start), length) }
    }
}
