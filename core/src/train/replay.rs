//! Updates that are recorded once and then replayed.

use std::rc::Rc;

use anyhow::Result;
use ganzoo_torch::{Graph, Tape, Tf32, first_read_back, trace_operations, use_own_stream};
use tch::{Cuda, Device};

use super::Row;
use crate::game::Turn;
use crate::random::Streams;
use crate::spec::{Precision, Speed};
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

    /// What its updates change and draw from, and how they are run.
    fn parts(&mut self) -> (&State, &Rc<Streams>, &mut Replays);

    /// The device's part of an update.
    fn eager(&mut self, turn: Turn) -> Row;

    /// Takes this many steps, and forgets all but their effect on the state.
    fn rehearse(&mut self, steps: usize);

    /// The device's part of an update, replayed if it was recorded.
    fn run(&mut self, turn: Turn) -> Row {
        let replays = self.parts().2;
        // TF32 is on for an update alone, so that samples and scores do not depend on it.
        let _rounding = replays.rounds.then(Tf32::allow);
        replays.recorded.get(turn as usize).map(Replay::run).unwrap_or_else(|| self.eager(turn))
    }

    /// Follows `speed`. Where that is silent, a CPU replays if the model `is_light`.
    fn speed_up(&mut self, speed: &Speed, is_light: bool) -> Result<()> {
        let device = self.parts().0.device();
        let wants_replay = speed.graphs.unwrap_or(is_light && !device.is_cuda());
        if let Device::Cuda(index) = device {
            self.parts().2.rounds = speed.precision != Precision::F32;
            Cuda::cudnn_set_benchmark(wants_replay);
            if wants_replay {
                use_own_stream(index);
            }
        }
        if wants_replay {
            self.parts().2.obstacle = self.record()?;
        }
        Ok(())
    }

    /// Records each update, or says why a replay would not do the same. The state stays as it was.
    fn record(&mut self) -> Result<Option<String>> {
        let (state, streams, _) = self.parts();
        let (before, device, streams) = (state.snapshot(), state.device(), streams.clone());
        let rehearsed = |updates: &mut Self| {
            updates.rehearse(REHEARSAL);
            let after = updates.parts().0.snapshot();
            updates.parts().0.restore(&before).map(|()| after)
        };
        let eager = rehearsed(self)?;
        let traces = [(); 2].map(|()| trace_operations(|| Self::TURNS.iter().for_each(|&turn| drop(self.run(turn)))));
        let mut obstacle = obstacle(&traces);
        for &turn in Self::TURNS.iter().filter(|_| obstacle.is_none()) {
            let mut recorded = std::mem::take(&mut self.parts().2.recorded);
            recorded.push(Replay::record(device, &streams, recorded.first(), || self.run(turn)));
            self.parts().2.recorded = recorded;
        }
        self.parts().0.restore(&before)?;
        // What a plugin computes outside libtorch would freeze too. The CPU is exact, so there it shows.
        if obstacle.is_none()
            && !device.is_cuda()
            && !rehearsed(self)?.values().zip(eager.values()).all(|(a, b)| a.equal(b))
        {
            self.parts().2.recorded.clear();
            obstacle = Some("a replay gave other weights".into());
        }
        Ok(obstacle)
    }
}

/// What stands in the way of a replay, given the traces of two updates that should be the same.
fn obstacle([first, second]: &[Vec<String>; 2]) -> Option<String> {
    // A branch on a value may turn long after the rehearsal.
    let waits = first_read_back(first).map(|name| format!("an update passes a value through the host, in `{name}`"));
    let changed = first.iter().zip(second).find(|(then, now)| then != now);
    waits.or(changed.map(|(then, now)| format!("one update runs `{then}` where the next runs `{now}`")))
}

/// How a loop's updates are run.
#[derive(Default)]
pub(super) struct Replays {
    /// One for each turn, or none.
    recorded: Vec<Replay>,
    /// Whether a GPU may round to TF32.
    rounds: bool,
    /// Why they are eager, if they were to be replayed.
    pub obstacle: Option<String>,
}

impl Replays {
    pub fn are_recorded(&self) -> bool {
        !self.recorded.is_empty()
    }
}

enum Recording {
    Cuda(Graph),
    Cpu(Tape),
}

/// A recorded update, with the row that it logs into.
struct Replay {
    recording: Recording,
    row: Row,
}

impl Replay {
    /// Records `update`, which may run it. A graph shares the memory of an `earlier` one.
    fn record(device: Device, streams: &Streams, earlier: Option<&Replay>, update: impl FnOnce() -> Row) -> Self {
        let mut row = None;
        let work = || row = Some(update());
        let recording = match (device, earlier.map(|replay| &replay.recording)) {
            (Device::Cpu, _) => Recording::Cpu(Tape::record(work)),
            (_, Some(Recording::Cuda(earlier))) => Recording::Cuda(Graph::capture(&streams.all(), Some(earlier), work)),
            _ => Recording::Cuda(Graph::capture(&streams.all(), None, work)),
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
