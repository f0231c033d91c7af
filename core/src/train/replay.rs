//! Updates that are recorded once and then replayed.

use std::rc::Rc;

use anyhow::Result;
use ganzoo_torch::{Graph, Tape, first_read_back, trace_operations};
use tch::Device;

use super::Row;
use crate::game::Turn;
use crate::random::Streams;
use crate::state::State;

/// Eager steps before a recording. They let cuDNN choose its kernels, and show what a replay must give.
const REHEARSAL: usize = 3;
/// The multiplications in a pass over vectors below which a CPU gains by replay. A recording gives every intermediate
/// tensor its own memory, which soon outgrows the cache.
pub(super) const REPLAYED_PASS: i64 = 200_000_000;

/// A loop of updates.
pub(super) trait Updates {
    /// Whose updates it has, in the order of [`Turn`].
    const TURNS: &[Turn];

    /// What its updates change and draw from, and their recordings.
    fn parts(&mut self) -> (&State, &Rc<Streams>, &mut Vec<Replay>);

    /// The device's part of an update.
    fn eager(&mut self, turn: Turn) -> Row;

    /// Takes this many steps, and forgets all but their effect on the state.
    fn rehearse(&mut self, steps: usize);

    /// The device's part of an update, replayed if it was recorded.
    fn run(&mut self, turn: Turn) -> Row {
        self.parts().2.get(turn as usize).map(Replay::run).unwrap_or_else(|| self.eager(turn))
    }

    /// Records each update, unless a replay would not do the same. The state stays as it was.
    fn record(&mut self) -> Result<()> {
        let (state, streams, _) = self.parts();
        let (before, device, streams) = (state.snapshot(), state.device(), streams.clone());
        let rehearsed = |updates: &mut Self| {
            updates.rehearse(REHEARSAL);
            let after = updates.parts().0.snapshot();
            updates.parts().0.restore(&before).map(|()| after)
        };
        let eager = rehearsed(self)?;
        // A branch on a value may turn long after the rehearsal, so such a run stays eager.
        let trace = trace_operations(|| Self::TURNS.iter().for_each(|&turn| drop(self.eager(turn))));
        if first_read_back(&trace).is_some() {
            return self.parts().0.restore(&before);
        }
        let replays = Self::TURNS.iter().map(|&turn| Replay::record(device, &streams, || self.eager(turn))).collect();
        *self.parts().2 = replays;
        self.parts().0.restore(&before)?;
        // A plugin that computes on the host would freeze. The CPU is exact, so there it shows, and the run stays eager.
        if !device.is_cuda() && !rehearsed(self)?.values().zip(eager.values()).all(|(a, b)| a.equal(b)) {
            self.parts().2.clear();
        }
        Ok(())
    }
}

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
    fn record(device: Device, streams: &Streams, update: impl FnOnce() -> Row) -> Self {
        let mut row = None;
        let work = || row = Some(update());
        let recording = match device {
            Device::Cpu => Recording::Cpu(Tape::record(work)),
            _ => Recording::Cuda(Graph::capture(&streams.all(), work)),
        };
        Self { recording, row: row.expect("recording calls the update") }
    }

    fn run(&self) -> Row {
        match &self.recording {
            Recording::Cuda(graph) => graph.replay(),
            Recording::Cpu(tape) => tape.replay(),
        }
        self.row.copy()
    }
}
