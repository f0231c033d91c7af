//! The threads that the arithmetic on a CPU runs on.

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The threads that a large model takes by default: `OMP_NUM_THREADS`, or one for each core.
pub fn threads() -> usize {
    let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|list| list.split(',').next()?.trim().parse().ok());
    asked.filter(|count| *count > 0).unwrap_or_else(cores)
}

/// Sets how many threads the calling thread's operations use.
pub fn use_threads(count: usize) {
    // A thread's first call copies the process-wide setting, which another run may be about to change.
    tch::get_num_threads();
    tch::set_num_threads(count as i32);
}
