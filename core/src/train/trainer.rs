//! The training step.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use tch::Kind;

use super::feed::Feed;
use super::gan::{is_below, weight_count};
use super::replay::{REPLAYED_PASS, Replays, Updates};
use super::{Divergence, Gan, Log, Row, labelled_rows, one_hot};
use crate::data::Dataset;
use crate::game::{Game, Turn};
use crate::objective::Estimate;
use crate::random::Streams;
use crate::spec::Head;
use crate::state::State;
use crate::units::numbers;

const PLAYERS: [&str; 2] = ["critic", "generator"];
/// Batches behind each number of [`Trainer::fit`].
const FIT_BATCHES: u64 = 8;

/// A [`Gan`] with its data.
pub struct Trainer {
    /// The run.
    pub gan: Gan,
    real: Feed,
    held_out: Option<Feed>,
    labelled: Option<Feed>,
    streams: Rc<Streams>,
    replays: Replays,
    logs: [Log; 2],
}

impl Trainer {
    /// Runs one generator step: `train.critic_steps` updates of the critics, then one of the generators.
    pub fn step(&mut self) {
        let (step, critic_steps) = (self.gan.step, self.gan.spec.train.critic_steps);
        for round in 0..critic_steps {
            self.update(Turn::Critic, step * critic_steps + round);
        }
        self.update(Turn::Generator, step);
        self.gan.step += 1;
        self.gan.generators.finish_step(self.gan.step);
        self.gan.critics.player.finish_step(self.gan.step);
    }

    fn update(&mut self, turn: Turn, index: u64) {
        self.prepare(turn, index);
        let row = self.run(turn);
        self.logs[turn as usize].push(self.gan.step + 1, row);
    }

    /// The host's part of an update: all that differs from one to the next.
    pub fn prepare(&mut self, turn: Turn, index: u64) {
        match turn {
            Turn::Critic => self.gan.critics.prepare(self.gan.step, index),
            Turn::Generator => self.gan.generators.mover.prepare(self.gan.step, index),
        }
        self.streams.restart(PLAYERS[turn as usize], index);
        self.real.stage(&self.streams.data);
        if let Some(labelled) = self.labelled.as_mut().filter(|_| turn == Turn::Critic) {
            labelled.stage(&self.streams.labels);
        }
    }

    /// The device's part of an update. Its shapes are fixed and it reads nothing back, so a graph can replay it.
    pub fn compute(&mut self, turn: Turn) -> Row {
        let real = self.real.draw(&self.streams.data);
        if turn == Turn::Generator {
            return self.gan.update_generators(real, &self.streams);
        }
        let labelled = self.labelled.as_ref().map(|feed| feed.draw(&self.streams.labels));
        let fake = self.gan.fakes(&self.streams, turn);
        self.gan.critics.update(real, fake, labelled, &self.streams)
    }

    /// Readies `gan` to train on `data`.
    pub fn new(mut gan: Gan, data: &Dataset) -> Result<Self> {
        let (spec, device) = (gan.spec.clone(), gan.state.device());
        let mut real = Feed::new(&data.train, &gan.data.units, &spec, device);
        let mut held_out = data.held_out.as_ref().map(|split| Feed::new(split, &gan.data.units, &spec, device));
        let mut labelled = None;
        if let Some(((rows, labels), options)) =
            labelled_rows(&spec, data)?.zip(data.train.labels.as_ref()).zip(spec.labels.as_ref())
        {
            let classes = data.classes.len() as i64;
            if let Some(bounds) = &mut gan.class_bounds {
                bounds.copy_(
                    &one_hot(&labels.index_select(0, &rows), classes).mean_dim(0, false, None).cumsum(0, Kind::Float),
                );
            }
            labelled = (options.critic_weight > 0.0).then(|| real.labelled(labels, classes, Some(&rows)));
            if options.head == Head::Projection {
                real = real.labelled(labels, classes, None);
                let held_labels = data.held_out.as_ref().and_then(|split| split.labels.as_ref());
                held_out = held_out.zip(held_labels).map(|(feed, labels)| feed.labelled(labels, classes, None));
            }
        }
        let (streams, logs) = (Streams::of(&spec, device).into(), PLAYERS.map(Log::new));
        let is_light = is_below(&spec, data.shape(), weight_count(&spec, &gan.data)?, REPLAYED_PASS);
        let mut trainer = Self { gan, real, held_out, labelled, streams, replays: Replays::default(), logs };
        trainer.speed_up(&spec.speed, is_light)?;
        Ok(trainer)
    }

    /// Whether updates are replayed from a recording.
    pub fn replays(&self) -> bool {
        self.replays.are_recorded()
    }

    /// Why updates are not replayed, if they were to be.
    pub fn obstacle(&self) -> Option<&str> {
        self.replays.obstacle.as_deref()
    }

    /// The mean of all that was logged since the last call, with the samplers' diagnostics, or where the run diverged.
    pub fn take_logs(&mut self) -> Result<BTreeMap<String, f64>, Divergence> {
        let mut logs = match self.logs.each_mut().map(Log::take) {
            [Err(critic), Err(generator)] if generator.step < critic.step => return Err(generator),
            [critic, generator] => critic?.into_iter().chain(generator?).collect::<BTreeMap<_, _>>(),
        };
        for (name, player) in [("critic", &self.gan.critics.player), ("generator", &self.gan.generators)] {
            let sums = numbers(&player.network.weights.sum_dim_intlist(1, false, None));
            if let Some(chain) = sums.iter().position(|sum| !sum.is_finite()) {
                return Err(Divergence { step: self.gan.step, player: name, chain, term: "weights" });
            }
            for (key, values) in player.mover.sampler.diagnostics() {
                logs.insert(format!("{name}/{key}"), values.mean(None).double_value(&[]));
            }
        }
        Ok(logs)
    }

    /// How the critic does on training samples and on held-out ones, against the same fakes: its loss, its distance,
    /// and the chance that it scores a real sample above a fake (`auc`). `overfitting` is the chance that it scores a
    /// training sample above a held-out one.
    pub fn fit(&mut self) -> BTreeMap<String, f64> {
        let (gan, streams) = (&self.gan, &self.streams);
        let (mut measured, mut real_scores) = (BTreeMap::new(), Vec::new());
        for (split, feed) in [("train", Some(&mut self.real)), ("held_out", self.held_out.as_mut())] {
            let Some(feed) = feed else { continue };
            let (mut loss, mut batches, mut real, mut fake) = (0.0, Vec::new(), Vec::new(), Vec::new());
            for index in 0..FIT_BATCHES {
                streams.restart("fit", index);
                feed.stage(&streams.data);
                let panel = gan.critics.panel(streams);
                let game = Game::new(
                    &panel,
                    Turn::Critic,
                    feed.draw(&streams.data),
                    gan.fakes(streams, Turn::Critic),
                    &streams.penalty,
                );
                loss += gan.critics.loss(&game).total().to_number() / FIT_BATCHES as f64;
                batches.extend(gan.critics.objective.distance(&game).map(|estimate| estimate.parts()));
                real.extend(numbers(&game.real_scores().tensor().mean_dim(0, false, None)));
                fake.extend(numbers(&game.fake_scores().tensor().mean_dim(0, false, None)));
            }
            let distance = (!batches.is_empty()).then(|| Estimate::pooled(Estimate::sums(&batches), batches.len()));
            let named = [("loss", Some(loss)), ("distance", distance), ("auc", Some(chance_above(&real, &fake)))];
            measured.extend(named.into_iter().filter_map(|(name, value)| Some((format!("{name}/{split}"), value?))));
            real_scores.push(real);
        }
        if let [train, held_out] = &real_scores[..] {
            measured.insert("overfitting".into(), chance_above(train, held_out));
        }
        measured.retain(|_, value| value.is_finite());
        measured
    }
}

/// The chance that one of `a` is above one of `b`, with a tie as half.
fn chance_above(a: &[f64], b: &[f64]) -> f64 {
    let mut b = b.to_vec();
    b.sort_by(f64::total_cmp);
    let doubled_wins = |score: &f64| b.partition_point(|it| it < score) + b.partition_point(|it| it <= score);
    a.iter().map(doubled_wins).sum::<usize>() as f64 / (2 * a.len() * b.len()) as f64
}

impl Updates for Trainer {
    const TURNS: &[Turn] = &[Turn::Critic, Turn::Generator];

    fn parts(&mut self) -> (&State, &Rc<Streams>, &mut Replays) {
        (&self.gan.state, &self.streams, &mut self.replays)
    }

    fn eager(&mut self, turn: Turn) -> Row {
        self.compute(turn)
    }

    fn rehearse(&mut self, steps: usize) {
        let step = self.gan.step;
        (0..steps).for_each(|_| self.step());
        (self.gan.step, self.logs) = (step, PLAYERS.map(Log::new));
    }
}
