//! Host memory: the allocator's settings, mapped files, and tensors as slices.

use std::fs::File;
use std::{io, slice};

use memmap2::MmapOptions;
use tch::kind::Element;
use tch::{Device, Kind, Tensor};

/// Stops the allocator from handing freed activations back to the kernel, only to fault them in again a step later.
pub fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: `mallopt` only sets thresholds.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 512 << 20);
    }
}

/// The bytes of `file` from `offset` on, as a flat uint8 tensor that is paged in on demand.
///
/// The mapping lasts as long as the process. The tensor must not be written to.
pub fn map_bytes(file: &File, offset: u64) -> io::Result<Tensor> {
    // SAFETY: the mapping is private and never unmapped, so it outlives every view of the tensor.
    unsafe {
        let bytes = Box::leak(Box::new(MmapOptions::new().offset(offset).map_copy_read_only(file)?));
        Ok(Tensor::from_blob(bytes.as_ptr(), &[bytes.len() as i64], &[1], Kind::Uint8, Device::Cpu))
    }
}

/// Lends the elements of a contiguous f32 tensor on the CPU.
pub fn with_floats<R>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> R) -> R {
    with_elements_mut(&mut tensor.shallow_clone(), |floats: &mut [f32]| read(floats))
}

pub(crate) fn with_elements_mut<T: Element, R>(tensor: &mut Tensor, write: impl FnOnce(&mut [T]) -> R) -> R {
    assert!(tensor.kind() == T::KIND && tensor.device() == Device::Cpu && tensor.is_contiguous());
    match tensor.numel() {
        0 => write(&mut []),
        // SAFETY: the type, place and layout were checked above, and `tensor` keeps the storage alive.
        count => write(unsafe { slice::from_raw_parts_mut(tensor.data_ptr().cast(), count) }),
    }
}
