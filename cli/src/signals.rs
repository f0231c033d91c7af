//! The signals that stop a run with a checkpoint.

use std::fs;

use anyhow::Result;
use ganzoo_core::interrupt;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// From now on, Ctrl-C, SIGTERM and a closed terminal ask the process to stop. A second Ctrl-C ends it at once.
pub fn stop_at_signals() -> Result<()> {
    signal_hook::flag::register_conditional_shutdown(SIGINT, 1, interrupt::flag())?;
    // Under `nohup`, a run must outlive its terminal.
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP)) {
        signal_hook::flag::register(signal, interrupt::flag())?;
    }
    Ok(())
}

fn is_ignored(signal: i32) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}
