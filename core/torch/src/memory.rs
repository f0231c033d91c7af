//! Host memory: the allocator's settings, mapped files, and tensors as slices.

use std::fs::File;
use std::{io, slice};

use memmap2::MmapOptions;
use tch::kind::Element;
use tch::{Device, Kind, Tensor};

use crate::kernel::Shared;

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
/// The mapping lasts as long as the process. A write to the tensor changes a private copy of its page, never the file.
pub fn map_bytes(file: &File, offset: u64) -> io::Result<Tensor> {
    // SAFETY: the mapping is private and never unmapped, so it outlives every view of the tensor.
    unsafe {
        let bytes = Box::leak(Box::new(MmapOptions::new().offset(offset).no_reserve_swap().map_copy(file)?));
        Ok(Tensor::from_blob(bytes.as_mut_ptr(), &[bytes.len() as i64], &[1], Kind::Uint8, Device::Cpu))
    }
}

/// A hash of the bytes of `value` itself, which changes when one of its fields does. It follows no pointer.
pub fn digest_of_fields<T: ?Sized>(value: &T) -> u64 {
    // SAFETY: the bytes are those of a live value. C++ reads them, since some may be padding.
    unsafe { crate::ffi::gz_digest((&raw const *value).cast(), size_of_val(value)) }
}

/// Lends the elements of a contiguous f32 tensor on the CPU, which `read` must not write to.
pub(crate) fn with_floats<R>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> R) -> R {
    // SAFETY: the kernels of this crate write only to their outputs.
    read(unsafe { Shared::of(tensor).read(0, tensor.numel()) })
}

pub(crate) fn with_elements_mut<T: Element, R>(tensor: &mut Tensor, write: impl FnOnce(&mut [T]) -> R) -> R {
    assert!(tensor.kind() == T::KIND && tensor.device() == Device::Cpu && tensor.is_contiguous());
    match tensor.numel() {
        0 => write(&mut []),
        // SAFETY: the type, place and layout were checked above, and `tensor` keeps the storage alive.
        count => write(unsafe { slice::from_raw_parts_mut(tensor.data_ptr().cast(), count) }),
    }
}
