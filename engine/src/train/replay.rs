//! Phases that are recorded once and then replayed.

use std::collections::BTreeMap;

use anyhow::Result;
use ganzoo_torch::{Graph, Tape, Tf32, first_read_back, trace_operations, use_own_stream};
use tch::{Cuda, Device, Tensor};

use super::log::Entry;
use super::size::gains_by_replay;
use super::{Phase, Trainer};
use crate::spec::Precision;

/// Eager steps before a recording. They let cuDNN choose its kernels, and show what a replay must give.
const REHEARSAL: usize = 3;

/// The recordings of a trainer's phases.
#[derive(Default)]
pub(super) struct Replays {
    /// One for each phase, or none.
    recorded: BTreeMap<Phase, Replay>,
    /// Why there are none, if there were to be.
    obstacle: Option<String>,
}

enum Recording {
    Cuda(Graph),
    Cpu(Tape),
}

/// A recorded phase, with the entry that it logs into.
struct Replay {
    recording: Recording,
    entry: Option<Entry>,
}

impl Trainer {
    /// Whether updates are replayed from a recording.
    pub fn replays(&self) -> bool {
        !self.replays.recorded.is_empty()
    }

    /// Why updates are not replayed, if they were to be.
    pub fn obstacle(&self) -> Option<&str> {
        self.replays.obstacle.as_deref()
    }

    /// The device's part of a phase, replayed if it was recorded.
    pub(super) fn run(&mut self, phase: Phase) -> Option<Entry> {
        if let Some(replay) = self.replays.recorded.get(&phase) {
            match &replay.recording {
                Recording::Cuda(graph) => graph.replay(),
                Recording::Cpu(tape) => tape.replay(),
            }
            return replay.entry.as_ref().map(Entry::copy);
        }
        // TF32 is on for an update alone, so that samples and scores do not depend on it.
        let rounds = self.gan.state.device().is_cuda() && self.gan.spec.speed.precision != Precision::F32;
        let _rounding = rounds.then(Tf32::allow);
        self.compute(phase)
    }

    /// Follows the spec's `speed`.
    pub(super) fn speed_up(&mut self) -> Result<()> {
        let device = self.gan.state.device();
        let by_default = !device.is_cuda() && gains_by_replay(&self.gan.spec, &self.gan.data)?;
        let wants_replay = self.gan.spec.speed.graphs.unwrap_or(by_default);
        if let Device::Cuda(index) = device {
            Cuda::cudnn_set_benchmark(wants_replay);
            if wants_replay {
                use_own_stream(index);
            }
        }
        if wants_replay {
            self.replays.obstacle = self.record()?;
        }
        Ok(())
    }

    /// Records each phase, or says why a replay would not do the same. The state stays as it was.
    fn record(&mut self) -> Result<Option<String>> {
        let before = self.gan.state.snapshot();
        let eager = self.rehearse(&before)?;
        let obstacle = self.find_obstacle();
        if obstacle.is_none() {
            self.phases().into_iter().for_each(|phase| self.record_phase(phase));
        }
        self.gan.state.restore(&before)?;
        // What a plugin computes outside libtorch would freeze too. The CPU is exact, so there it shows.
        if obstacle.is_none() && !self.gan.state.device().is_cuda() {
            let replayed = self.rehearse(&before)?;
            if !replayed.values().zip(eager.values()).all(|(replayed, eager)| replayed.equal(eager)) {
                self.replays.recorded.clear();
                return Ok(Some("a replay gave other weights".into()));
            }
        }
        Ok(obstacle)
    }

    /// The state a few steps on, after which the trainer is put back to `before`.
    fn rehearse(&mut self, before: &BTreeMap<String, Tensor>) -> Result<BTreeMap<String, Tensor>> {
        let step = self.gan.step;
        (0..REHEARSAL).for_each(|_| self.step());
        let after = self.gan.state.snapshot();
        self.gan.step = step;
        self.logs.clear();
        self.gan.state.restore(before).map(|()| after)
    }

    /// What would freeze under replay, found by running every phase twice. It changes the state.
    pub fn find_obstacle(&mut self) -> Option<String> {
        let (phases, mut digests) = (self.phases(), Vec::new());
        let [first, second] = [(); 2].map(|()| {
            let trace = trace_operations(|| phases.iter().for_each(|&phase| drop(self.run(phase))));
            digests.push(self.gan.digest());
            trace
        });
        // A branch on a value, or on a counter, may turn long after the rehearsal.
        if let Some(name) = first_read_back(&first) {
            return Some(format!("an update reads a value back or passes it through the host, in `{name}`"));
        }
        if let Some((then, now)) = first.iter().zip(&second).find(|(then, now)| then != now) {
            return Some(format!("one update runs `{then}` where the next runs `{now}`"));
        }
        (digests[0] != digests[1]).then(|| "a plugin changes a field of its own during an update".into())
    }

    /// Records `phase`, which may run it.
    fn record_phase(&mut self, phase: Phase) {
        let (mut recorded, mut entry) = (std::mem::take(&mut self.replays.recorded), None);
        // All graphs share one pool of memory.
        let earlier = recorded.values().find_map(|replay| match &replay.recording {
            Recording::Cuda(graph) => Some(graph),
            Recording::Cpu(_) => None,
        });
        let (device, streams) = (self.gan.state.device(), self.streams.clone());
        let work = || entry = self.run(phase);
        let recording = match device {
            Device::Cpu => Recording::Cpu(Tape::record(work)),
            _ => Recording::Cuda(Graph::capture(&streams.all(), earlier, work)),
        };
        recorded.insert(phase, Replay { recording, entry });
        self.replays.recorded = recorded;
    }
}
