//! An update that is recorded once and then replayed.

use ganzoo_torch::{Graph, Tape};
use tch::Device;

use super::Row;
use crate::random::Streams;

enum Recording {
    Cuda(Graph),
    Cpu(Tape),
}

/// A recorded update, with the row that it logs into.
pub struct Replay {
    recording: Recording,
    row: Row,
}

impl Replay {
    /// Records `update`, which may run it.
    pub fn record(device: Device, streams: &Streams, update: impl FnOnce() -> Row) -> Self {
        let mut row = None;
        let work = || row = Some(update());
        let recording = match device {
            Device::Cpu => Recording::Cpu(Tape::record(work)),
            _ => Recording::Cuda(Graph::capture(&streams.all(), work)),
        };
        Self { recording, row: row.expect("recording calls the update") }
    }

    pub fn run(&self) -> Row {
        match &self.recording {
            Recording::Cuda(graph) => graph.replay(),
            Recording::Cpu(tape) => tape.replay(),
        }
        self.row.copy()
    }
}
