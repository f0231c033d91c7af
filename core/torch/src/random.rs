//! Random tensors that do not come from libtorch's global generator.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tch::kind::Element;
use tch::{Device, Tensor};
use torch_sys::C_tensor;

use crate::ffi;
use crate::gaussian;
use crate::memory::with_elements_mut;
use crate::tape::replayable;

const NO_PANIC: &str = "drawing does not panic";

/// One stream of random numbers.
pub struct RandomSource {
    device: Device,
    host: Arc<Mutex<Xoshiro256PlusPlus>>,
    /// The generator of a GPU that draws for itself.
    cuda: Option<*mut c_void>,
}

// SAFETY: the CUDA generator is owned by this value alone, and is not tied to a thread.
unsafe impl Send for RandomSource {}

impl RandomSource {
    /// Draws on the host and copies to `device`, so that every device gets the same numbers.
    pub fn on_host(seed: u64, device: Device) -> Self {
        Self { device, host: Mutex::new(Xoshiro256PlusPlus::seed_from_u64(seed)).into(), cuda: None }
    }

    /// Draws on `device` itself, which a CUDA graph can replay.
    pub fn on_device(seed: u64, device: Device) -> Self {
        let mut source = Self::on_host(seed, device);
        if let Device::Cuda(index) = device {
            let mut status = ptr::null_mut();
            // SAFETY: `status` is a valid place for the error.
            let generator = unsafe { ffi::gz_new_generator(index as i32, &mut status) };
            ffi::check(status);
            source.cuda = Some(generator);
            source.reseed(seed);
        }
        source
    }

    /// The same stream's draws on the host, for a choice that the host must know.
    pub fn for_host(&self) -> Self {
        Self { device: Device::Cpu, host: self.host.clone(), cuda: None }
    }

    /// Starts the stream again from `seed`.
    pub fn reseed(&self, seed: u64) {
        *self.host.lock().expect(NO_PANIC) = Xoshiro256PlusPlus::seed_from_u64(seed);
        if let Some(generator) = self.cuda {
            // SAFETY: the generator is live until `self` is dropped.
            ffi::check(unsafe { ffi::gz_seed_generator(generator, seed) });
        }
    }

    /// Unit Gaussians, as f32.
    pub fn normal(&self, shape: &[i64]) -> Tensor {
        // SAFETY: `draw` passes live pointers.
        self.draw(shape, gaussian::fill, |generator, tensor| unsafe { ffi::gz_fill_normal(generator, tensor) })
    }

    /// Uniform draws from [0, 1), as f32.
    pub fn uniform(&self, shape: &[i64]) -> Tensor {
        let on_host = |values: &mut [f32], engine: &mut Xoshiro256PlusPlus| values.fill_with(|| engine.random());
        // SAFETY: `draw` passes live pointers.
        self.draw(shape, on_host, |generator, tensor| unsafe { ffi::gz_fill_uniform(generator, tensor) })
    }

    /// `count` independent integers from 0 to `bound - 1`, as i64.
    pub fn indices(&self, count: i64, bound: i64) -> Tensor {
        let on_host = move |values: &mut [i64], engine: &mut Xoshiro256PlusPlus| {
            values.fill_with(|| engine.random_range(0..bound))
        };
        // SAFETY: `draw` passes live pointers.
        self.draw(&[count], on_host, |generator, tensor| unsafe { ffi::gz_fill_indices(generator, tensor, bound) })
    }

    /// The integers from 0 to `count - 1` in a random order, as i64.
    pub fn permutation(&self, count: i64) -> Tensor {
        self.indices(count, i64::MAX).argsort(0, false)
    }

    pub(crate) fn cuda_generator(&self) -> Option<*mut c_void> {
        self.cuda
    }

    fn draw<T: Element>(
        &self,
        shape: &[i64],
        on_host: impl Fn(&mut [T], &mut Xoshiro256PlusPlus) + 'static,
        on_device: impl Fn(*mut c_void, *mut C_tensor) -> ffi::Status,
    ) -> Tensor {
        match self.cuda {
            None => {
                let values = Tensor::empty(shape, (T::KIND, Device::Cpu));
                let (engine, target) = (self.host.clone(), values.data());
                replayable(move || {
                    with_elements_mut(&mut target.shallow_clone(), |values| {
                        on_host(values, &mut engine.lock().expect(NO_PANIC))
                    });
                });
                values.to_device(self.device)
            }
            Some(generator) => {
                let mut values = Tensor::empty(shape, (T::KIND, self.device));
                ffi::check(on_device(generator, values.as_mut_ptr()));
                values
            }
        }
    }
}

impl Drop for RandomSource {
    fn drop(&mut self) {
        if let Some(generator) = self.cuda {
            // SAFETY: the generator came from `gz_new_generator`, and is freed once.
            unsafe { ffi::gz_free_generator(generator) }
        }
    }
}
