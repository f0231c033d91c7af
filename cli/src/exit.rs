//! From errors to exit statuses.

use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::process::ExitCode;
use std::{io, panic};

use anyhow::Result;
use ganzoo_engine::failure::{Failed, catching, describe, wants_backtrace};

use crate::terminal::Terminal;

/// Runs a command: 0 if it is done, 1 if its work failed, 2 if its input was bad.
pub fn exit_code(command: impl FnOnce() -> Result<()>) -> ExitCode {
    ganzoo_core::notes::listen(&Terminal);
    if !wants_backtrace() {
        panic::set_hook(Box::new(|_| {}));
    }
    let Err(error) = catching(command) else { return ExitCode::SUCCESS };
    note!("error: {}", describe(&error));
    let cannot_write = |cause: &io::Error| matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge);
    let in_table = |error: &csv::Error| matches!(error.kind(), csv::ErrorKind::Io(cause) if cannot_write(cause));
    let is_disk_full =
        error.chain().any(|it| it.downcast_ref().is_some_and(cannot_write) || it.downcast_ref().is_some_and(in_table));
    ExitCode::from(if error.is::<Failed>() || is_disk_full { 1 } else { 2 })
}
