//! The declarations of `cpp/`.

use std::ffi::{CStr, c_char, c_int, c_void};

use torch_sys::C_tensor;

/// Null, or an error message to free.
pub type Status = *mut c_char;
pub type Backward = extern "C" fn(*mut c_void, *const C_tensor, *const bool, *const *mut C_tensor) -> *const c_char;
pub type Direct = extern "C" fn(*const c_char, *const C_tensor, *const *const C_tensor, usize) -> bool;

unsafe extern "C" {
    pub fn gz_set_derivative(
        output: *const C_tensor,
        inputs: *const *const C_tensor,
        count: usize,
        closure: *mut c_void,
        backward: Backward,
        release: extern "C" fn(*mut c_void),
    ) -> Status;
    pub fn gz_assign(slot: *mut C_tensor, value: *const C_tensor);
    pub safe fn gz_grad_enabled() -> bool;
    pub safe fn gz_is_tracing() -> bool;
    pub safe fn gz_trace_begin();
    pub safe fn gz_trace_end() -> *mut c_char;
    pub safe fn gz_allow_tf32(allow: bool);
    pub fn gz_in_parallel(
        count: usize,
        work: *const c_void,
        call: extern "C" fn(*const c_void, usize, usize),
    ) -> Status;
    pub fn gz_measure_allocations(divisor: i64, work: *mut c_void, call: extern "C" fn(*mut c_void), peaks: *mut i64);
    pub fn gz_digest(bytes: *const c_void, length: usize) -> u64;
    pub fn gz_leaky_relu(input: *const C_tensor, slope: f64, result: *mut C_tensor) -> Status;
    pub fn gz_standardize_backward(
        gradient: *const C_tensor,
        input: *const C_tensor,
        mean: *const C_tensor,
        inverse_deviation: *const C_tensor,
        result: *mut C_tensor,
    ) -> Status;
    pub fn gz_convolution_backward(
        gradient: *const C_tensor,
        input: *const C_tensor,
        filter: *const C_tensor,
        stride: i64,
        padding: i64,
        groups: i64,
        of_filter: bool,
        result: *mut C_tensor,
    ) -> Status;
    pub fn gz_new_generator(device: c_int, error: *mut Status) -> *mut c_void;
    pub fn gz_free_generator(generator: *mut c_void);
    pub fn gz_seed_generator(generator: *mut c_void, seed: u64) -> Status;
    pub fn gz_fill_normal(generator: *mut c_void, tensor: *mut C_tensor) -> Status;
    pub fn gz_fill_uniform(generator: *mut c_void, tensor: *mut C_tensor) -> Status;
    pub fn gz_fill_indices(generator: *mut c_void, tensor: *mut C_tensor, bound: i64) -> Status;
    pub safe fn gz_tape_begin(offer: Direct) -> *mut c_void;
    pub fn gz_tape_position() -> usize;
    pub safe fn gz_tape_end();
    pub fn gz_tape_replay(tape: *mut c_void, from: usize, to: usize) -> Status;
    pub fn gz_tape_free(tape: *mut c_void);
    pub safe fn gz_use_device(device: c_int) -> Status;
    pub safe fn gz_use_own_stream(device: c_int) -> Status;
    pub safe fn gz_device_memory(device: c_int, bytes: &mut usize) -> Status;
    pub safe fn gz_compile_a_kernel() -> Status;
    pub fn gz_transfer_start(
        from: *const C_tensor,
        device: c_int,
        to: *mut C_tensor,
        arrived: *mut *mut c_void,
    ) -> Status;
    pub fn gz_transfer_wait(arrived: *mut c_void) -> Status;
    pub fn gz_transfer_free(arrived: *mut c_void);
    pub fn gz_graph_begin(
        graph: *mut *mut c_void,
        generators: *const *mut c_void,
        count: usize,
        earlier: *mut c_void,
    ) -> Status;
    pub fn gz_graph_end(graph: *mut c_void) -> Status;
    pub fn gz_graph_replay(graph: *mut c_void) -> Status;
    pub fn gz_graph_free(graph: *mut c_void) -> Status;
}

/// Copies and frees a string that `cpp/` returned.
pub fn take_string(text: *mut c_char) -> String {
    // SAFETY: every string from `cpp/` comes from `strdup`, and is taken once.
    unsafe {
        let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
        libc::free(text.cast());
        copy
    }
}

/// Panics on an error, as tch's own methods do.
#[track_caller]
pub fn check(status: Status) {
    assert!(status.is_null(), "{}", take_string(status));
}
