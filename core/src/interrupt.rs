//! Stopping at a signal, even in the middle of a long evaluation.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

thread_local! {
    static MAY_ABANDON: Cell<bool> = const { Cell::new(false) };
}

struct Abandoned;

/// The flag that a signal's handler sets.
pub fn flag() -> Arc<AtomicBool> {
    REQUESTED.clone()
}

/// Whether the process has been asked to stop.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// Does `work`, which changes nothing that must be kept, unless a [`poll`] within it finds a request to stop.
pub fn unless_requested<T>(work: impl FnOnce() -> T) -> Option<T> {
    let before = MAY_ABANDON.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    MAY_ABANDON.set(before);
    match outcome {
        Err(payload) if !payload.is::<Abandoned>() => panic::resume_unwind(payload),
        outcome => outcome.ok(),
    }
}

/// Leaves the enclosing [`unless_requested`], if there is one and the process should stop. A long loop calls it.
pub fn poll() {
    if requested() && MAY_ABANDON.get() {
        // Unwinding spares every iterator and metric on the way from passing an error up.
        panic::resume_unwind(Box::new(Abandoned));
    }
}
