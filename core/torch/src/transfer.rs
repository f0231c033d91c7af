//! Copies between the host and a GPU, during which the host goes on.

use std::ffi::c_void;
use std::ptr;

use tch::{Device, Tensor};

use crate::ffi;

/// A copy that may still be under way.
pub struct Transfer {
    copy: Tensor,
    /// A CUDA event, or null if the tensor did not have to move.
    arrived: *mut c_void,
}

impl Transfer {
    /// Starts to copy `tensor` to `device`, through pinned memory.
    pub fn start(tensor: &Tensor, device: Device) -> Self {
        let (mut copy, mut arrived) = (tensor.shallow_clone(), ptr::null_mut());
        match (tensor.device(), device) {
            (Device::Cpu, Device::Cuda(gpu)) | (Device::Cuda(gpu), Device::Cpu) => {
                // SAFETY: both tensors are live, and `arrived` is a valid place for the event.
                ffi::check(unsafe {
                    ffi::gz_transfer_start(tensor.as_ptr(), gpu as i32, copy.as_mut_ptr(), &mut arrived)
                });
            }
            _ => copy = copy.to_device(device),
        }
        Self { copy, arrived }
    }

    /// The copy, for the device to use. A GPU runs later kernels only once it has arrived.
    pub fn queued(&self) -> Tensor {
        self.copy.shallow_clone()
    }

    /// The copy, once it has arrived.
    pub fn wait(self) -> Tensor {
        if !self.arrived.is_null() {
            // SAFETY: the event is live until `self` is dropped.
            ffi::check(unsafe { ffi::gz_transfer_wait(self.arrived) });
        }
        self.queued()
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        // SAFETY: the event is null or came from `gz_transfer_start`, and is freed once.
        unsafe { ffi::gz_transfer_free(self.arrived) }
    }
}
