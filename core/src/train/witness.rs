//! A critic trained between two fixed sets of samples.

use std::collections::BTreeMap;

use anyhow::Result;
use ganzoo_torch::RandomSource;
use tch::{Device, Tensor};

use super::feed::Feed;
use super::{Critics, Divergence, Log};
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
    streams: Streams,
    log: Log,
    step: u64,
}

impl Witness {
    /// The critic of `spec`, ready to train on `sets`, which are in the units of `data`.
    pub fn new(spec: &Spec, data: &DataInfo, sets: [Tensor; 2], device: Device) -> Result<Self> {
        let state = State::new(device);
        Ok(Self {
            critics: Critics::new(spec, data, &state)?,
            feeds: sets.map(|samples| Feed::new(&Split { samples, labels: None }, &data.units, spec, device)),
            units: data.units.clone(),
            streams: Streams::new(spec.seed, device, RandomSource::on_device),
            log: Log::new("critic"),
            step: 0,
            state,
        })
    }

    /// One update.
    pub fn step(&mut self) {
        self.critics.player.mover.prepare(self.step, self.step);
        self.streams.restart("critic", self.step);
        let [first, second] = self.feeds.each_mut().map(|feed| {
            feed.stage(&self.streams.data, self.state.device());
            feed.draw(&self.streams.data)
        });
        self.step += 1;
        self.log.push(self.step, self.critics.update(first, second, None, &self.streams));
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
