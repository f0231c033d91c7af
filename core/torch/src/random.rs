//! Random tensors that do not come from libtorch's global generator.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tch::{Device, Kind, Tensor};
use torch_sys::C_tensor;

use crate::{ffi, gaussian, with_floats_mut};

/// One stream of random numbers.
pub struct RandomSource {
    device: Device,
    engine: Engine,
}

enum Engine {
    Host(RefCell<Xoshiro256PlusPlus>),
    Cuda(*mut c_void),
}

// SAFETY: the CUDA generator is owned by this value alone, and is not tied to a thread.
unsafe impl Send for RandomSource {}

impl RandomSource {
    /// Draws on the host and copies to `device`, so that every device gets the same numbers.
    pub fn on_host(seed: u64, device: Device) -> Self {
        Self { device, engine: Engine::Host(RefCell::new(Xoshiro256PlusPlus::seed_from_u64(seed))) }
    }

    /// Draws on `device` itself, which a CUDA graph can replay.
    pub fn on_device(seed: u64, device: Device) -> Self {
        let Device::Cuda(index) = device else { return Self::on_host(seed, device) };
        let mut status = ptr::null_mut();
        // SAFETY: `status` is a valid place for the error.
        let generator = unsafe { ffi::gz_new_generator(index as i32, &mut status) };
        ffi::check(status);
        let source = Self { device, engine: Engine::Cuda(generator) };
        source.reseed(seed);
        source
    }

    /// Starts the stream again from `seed`.
    pub fn reseed(&self, seed: u64) {
        match &self.engine {
            Engine::Host(engine) => *engine.borrow_mut() = Xoshiro256PlusPlus::seed_from_u64(seed),
            // SAFETY: the generator is live until `self` is dropped.
            Engine::Cuda(generator) => ffi::check(unsafe { ffi::gz_seed_generator(*generator, seed) }),
        }
    }

    /// Unit Gaussians, as f32.
    pub fn normal(&self, shape: &[i64]) -> Tensor {
        self.floats(shape, gaussian::fill, ffi::gz_fill_normal)
    }

    /// Uniform draws from [0, 1), as f32.
    pub fn uniform(&self, shape: &[i64]) -> Tensor {
        self.floats(shape, |values, engine| values.fill_with(|| engine.random()), ffi::gz_fill_uniform)
    }

    /// `count` independent integers from 0 to `bound - 1`, as i64.
    pub fn indices(&self, count: i64, bound: i64) -> Tensor {
        match &self.engine {
            Engine::Host(engine) => {
                let mut engine = engine.borrow_mut();
                let indices: Vec<i64> = (0..count).map(|_| engine.random_range(0..bound)).collect();
                Tensor::from_slice(&indices).to_device(self.device)
            }
            Engine::Cuda(generator) => {
                let mut indices = Tensor::empty([count], (Kind::Int64, self.device));
                // SAFETY: both pointers are live.
                ffi::check(unsafe { ffi::gz_fill_indices(*generator, indices.as_mut_ptr(), bound) });
                indices
            }
        }
    }

    /// The integers from 0 to `count - 1` in a random order, as i64.
    pub fn permutation(&self, count: i64) -> Tensor {
        self.indices(count, i64::MAX).argsort(0, false)
    }

    pub(crate) fn cuda_generator(&self) -> Option<*mut c_void> {
        match self.engine {
            Engine::Host(_) => None,
            Engine::Cuda(generator) => Some(generator),
        }
    }

    fn floats(
        &self,
        shape: &[i64],
        draw: impl Fn(&mut [f32], &mut Xoshiro256PlusPlus),
        fill: unsafe extern "C" fn(*mut c_void, *mut C_tensor) -> ffi::Status,
    ) -> Tensor {
        match &self.engine {
            Engine::Host(engine) => {
                let mut values = Tensor::empty(shape, (Kind::Float, Device::Cpu));
                with_floats_mut(&mut values, |floats| draw(floats, &mut engine.borrow_mut()));
                values.to_device(self.device)
            }
            Engine::Cuda(generator) => {
                let mut values = Tensor::empty(shape, (Kind::Float, self.device));
                // SAFETY: both pointers are live.
                ffi::check(unsafe { fill(*generator, values.as_mut_ptr()) });
                values
            }
        }
    }
}

impl Drop for RandomSource {
    fn drop(&mut self) {
        if let Engine::Cuda(generator) = self.engine {
            // SAFETY: the generator came from `gz_new_generator`, and is freed once.
            unsafe { ffi::gz_free_generator(generator) }
        }
    }
}
