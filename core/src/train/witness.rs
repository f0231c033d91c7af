//! A critic trained between two fixed sets of samples.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use tch::{Device, Tensor};

use super::feed::Feed;
use super::replay::{REPLAYED_PASS, Replays, Updates};
use super::{Critics, Divergence, Log, Row};
use crate::data::{DataInfo, Split};
use crate::game::{Game, Samples, Turn};
use crate::nn::Mode;
use crate::random::Streams;
use crate::spec::Spec;
use crate::state::State;
use crate::units::Units;

/// A critic that witnesses the distance between two sets, with the second in the generator's place.
pub struct Witness {
    /// Every tensor that changes.
    pub state: State,
    critics: Critics,
    feeds: [Feed; 2],
    units: Units,
    streams: Rc<Streams>,
    replays: Replays,
    log: Log,
    step: u64,
}

impl Witness {
    /// The critic of `spec`, ready to train on `sets`, which are in the units of `data`.
    pub fn new(spec: &Spec, data: &DataInfo, sets: [Tensor; 2], device: Device) -> Result<Self> {
        let state = State::new(device);
        let mut witness = Self {
            critics: Critics::new(spec, data, &state)?,
            feeds: sets.map(|samples| Feed::new(&Split { samples, labels: None }, &data.units, spec, device)),
            units: data.units.clone(),
            streams: Streams::of(spec, device).into(),
            replays: Replays::default(),
            log: Log::new("critic"),
            step: 0,
            state,
        };
        let pass = witness.critics.model.layout.weight_count() * spec.train.batch;
        witness.speed_up(&spec.speed, !data.shape.is_image() && pass < REPLAYED_PASS)?;
        Ok(witness)
    }

    /// One update.
    pub fn step(&mut self) {
        self.critics.prepare(self.step, self.step);
        self.streams.restart("critic", self.step);
        self.feeds.iter_mut().for_each(|feed| feed.stage(&self.streams.data));
        let row = self.run(Turn::Critic);
        self.step += 1;
        self.log.push(self.step, row);
    }

    /// The mean of all that was logged since the last call.
    pub fn take_logs(&mut self) -> Result<BTreeMap<String, f64>, Divergence> {
        self.log.take()
    }

    /// The gap and the scale of the objective's [estimate](crate::objective::Estimate) on two batches of one size, if
    /// the objective is a distance.
    pub fn measure(&self, batches: [&Tensor; 2]) -> Option<[f64; 2]> {
        let [first, second] =
            batches.map(|batch| Samples::batch(&self.units.to_network(&batch.to_device(self.state.device())), None));
        let mut panel = self.critics.panel(&self.streams);
        panel.mode = Mode::EVALUATE;
        let game = Game::new(&panel, Turn::Critic, first, second, &self.streams.penalty);
        self.critics.objective.distance(&game).map(|estimate| estimate.parts())
    }
}

impl Updates for Witness {
    const TURNS: &[Turn] = &[Turn::Critic];

    fn parts(&mut self) -> (&State, &Rc<Streams>, &mut Replays) {
        (&self.state, &self.streams, &mut self.replays)
    }

    fn eager(&mut self, _: Turn) -> Row {
        let [first, second] = self.feeds.each_ref().map(|feed| feed.draw(&self.streams.data));
        self.critics.update(first, second, None, &self.streams)
    }

    fn rehearse(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.step());
        (self.step, self.log) = (0, Log::new("critic"));
    }
}
