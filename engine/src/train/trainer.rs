//! The training step: the stages of the update rule, each run as one or more phases.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use ganzoo_core::data::{Dataset, Split};
use ganzoo_core::game::{Turn, one_hot};
use ganzoo_core::units::numbers;
use ganzoo_core::update::Stage;
use tch::{Kind, Tensor};

use super::loader::Loader;
use super::log::{Entry, Log};
use super::replay::Replays;
use super::{Divergence, Gan, Inputs, Streams, Terms, labelled_rows};
use crate::spec::gradients_in;

/// A piece of an update that is recorded and replayed as a whole. Its shapes are fixed, and it reads nothing back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Takes a player's main gradient, and applies it.
    Update(Turn),
    /// Takes a gradient, and holds it. That of lazy terms is added to the main one.
    Gradient(Turn, Terms),
    /// Applies the gradient that is held.
    Apply(Turn),
}

/// A [`Gan`] with its data.
pub struct Trainer {
    /// The run.
    pub gan: Gan,
    pub(super) real: Loader,
    pub(super) held_out: Option<Loader>,
    labelled: Option<Loader>,
    /// A fixed set in the generators' place.
    fake: Option<Loader>,
    pub(super) streams: Rc<Streams>,
    stages: Vec<Stage>,
    /// The gradient of each player that holds one.
    held: BTreeMap<Turn, Tensor>,
    pub(super) replays: Replays,
    pub(super) logs: BTreeMap<(Turn, Terms), Log>,
}

impl Trainer {
    /// Runs one generator step.
    pub fn step(&mut self) {
        self.gan.losses.set_clock(self.gan.step);
        let (mut taken, mut applied) = ([0; 2], [0; 2]);
        for index in 0..self.stages.len() {
            match self.stages[index] {
                Stage::Update(turn) => {
                    let round = next(&mut taken, turn);
                    let move_number = next(&mut applied, turn);
                    if round == move_number && self.due(turn, round).is_empty() {
                        self.perform(Phase::Update(turn), round);
                    } else {
                        self.take_gradient(turn, round);
                        self.perform(Phase::Apply(turn), move_number);
                    }
                }
                Stage::Gradient(turn) => self.take_gradient(turn, next(&mut taken, turn)),
                Stage::Apply(turn) => self.perform(Phase::Apply(turn), next(&mut applied, turn)),
                Stage::Act(action) => self.gan.act(action),
            }
        }
        self.gan.step += 1;
        self.gan.generators.finish_step(self.gan.step);
        self.gan.critics.finish_step(self.gan.step);
    }

    fn take_gradient(&mut self, turn: Turn, round: u64) {
        for terms in [Terms::Main].into_iter().chain(self.due(turn, round)) {
            self.perform(Phase::Gradient(turn, terms), round);
        }
    }

    /// The lazy terms that join a player's gradient of this `round` within the step.
    fn due(&self, turn: Turn, round: u64) -> Vec<Terms> {
        // Where an update rule takes a further gradient, that is of the same terms as the one before.
        let rounds = if turn == Turn::Critic { self.gan.spec.train.critic_steps } else { 1 };
        let rounds = rounds.min(gradients_in(&self.stages, turn));
        let update = self.gan.step * rounds + round.min(rounds - 1);
        self.gan.losses.lazy(turn).filter(|&terms| update.is_multiple_of(self.gan.losses.period(terms))).collect()
    }

    fn perform(&mut self, phase: Phase, round: u64) {
        self.prepare(phase, round);
        let (turn, terms) = match phase {
            Phase::Gradient(turn, terms) => (turn, terms),
            Phase::Update(turn) | Phase::Apply(turn) => (turn, Terms::Main),
        };
        if let Some(entry) = self.run(phase) {
            self.logs.entry((turn, terms)).or_default().push(self.gan.step + 1, entry);
        }
    }

    /// The host's part of a phase, in this `round` of the player's within the step: all that differs from one to the next.
    pub fn prepare(&mut self, phase: Phase, round: u64) {
        let (Phase::Update(turn) | Phase::Gradient(turn, _) | Phase::Apply(turn)) = phase;
        let (step, index) = (self.gan.step, self.gan.step * gradients_in(&self.stages, turn) + round);
        self.streams.restart(turn.name(), index);
        if !matches!(phase, Phase::Gradient(..)) {
            self.gan.player_mut(turn).sampler.prepare(step, index);
        }
        if !matches!(phase, Phase::Apply(_)) {
            self.real.stage(&self.streams.data);
            self.fake.iter_mut().for_each(|loader| loader.stage(&self.streams.data));
            self.labelled
                .iter_mut()
                .filter(|_| turn == Turn::Critic)
                .for_each(|loader| loader.stage(&self.streams.labels));
        }
    }

    /// The samples of the phase that was prepared.
    pub fn inputs(&self, turn: Turn) -> Inputs {
        Inputs {
            real: self.real.draw(&self.streams.data),
            fake: self.fake.as_ref().map(|loader| loader.draw(&self.streams.data)),
            labelled: self
                .labelled
                .as_ref()
                .filter(|_| turn == Turn::Critic)
                .map(|loader| loader.draw(&self.streams.labels)),
        }
    }

    /// Its random streams.
    pub fn streams(&self) -> &Streams {
        &self.streams
    }

    /// The device's part of a phase, and what it logs.
    pub fn compute(&mut self, phase: Phase) -> Option<Entry> {
        let (turn, terms) = match phase {
            Phase::Update(turn) => (turn, Terms::Main),
            Phase::Gradient(turn, terms) => (turn, terms),
            Phase::Apply(turn) => {
                self.gan.apply(turn, self.held[&turn].shallow_clone(), &self.streams);
                return None;
            }
        };
        let (gradient, loss) = self.gan.gradient(turn, terms, self.inputs(turn), &self.streams);
        let _guard = tch::no_grad_guard();
        match phase {
            Phase::Update(_) => self.gan.apply(turn, gradient, &self.streams),
            _ if terms == Terms::Main => self.held[&turn].shallow_clone().copy_(&gradient),
            _ => drop(self.held[&turn].shallow_clone().g_add_(&(gradient * self.gan.losses.period(terms) as f64))),
        }
        let entry = Entry::of(&loss);
        loss.assign();
        Some(entry)
    }

    /// Every phase that a step may have.
    pub fn phases(&self) -> Vec<Phase> {
        let mut phases = Vec::new();
        for turn in Turn::BOTH.into_iter().filter(|&turn| gradients_in(&self.stages, turn) > 0) {
            phases.extend(self.stages.contains(&Stage::Update(turn)).then_some(Phase::Update(turn)));
            let lazy: Vec<Terms> = self.gan.losses.lazy(turn).collect();
            if !lazy.is_empty() || self.stages.contains(&Stage::Gradient(turn)) {
                phases.extend([Terms::Main].into_iter().chain(lazy).map(|terms| Phase::Gradient(turn, terms)));
                phases.push(Phase::Apply(turn));
            }
        }
        phases
    }

    /// Readies `gan` to train on `data`.
    pub fn new(gan: Gan, data: &Dataset) -> Result<Self> {
        let loader = |split: &Split| Loader::new(split, &gan.data.units, &gan.spec, gan.state.device());
        let (real, held_out, stages) = (loader(&data.train), data.held_out.as_ref().map(loader), gan.spec.stages());
        let mut trainer = Self { held_out, ..Self::of(gan, real, stages) };
        trainer.add_labels(data)?;
        trainer.ready()
    }

    /// Readies the critics of `gan` alone, to tell two fixed sets apart. A step is one update.
    pub fn between(gan: Gan, sets: [Tensor; 2]) -> Result<Self> {
        let loader =
            |samples| Loader::new(&Split { samples, labels: None }, &gan.data.units, &gan.spec, gan.state.device());
        let [real, fake] = sets.map(loader);
        Self { fake: Some(fake), ..Self::of(gan, real, vec![Stage::Update(Turn::Critic)]) }.ready()
    }

    fn of(gan: Gan, real: Loader, stages: Vec<Stage>) -> Self {
        let (streams, replays) = (Streams::of(&gan.spec, gan.state.device()).into(), Replays::default());
        let (held, logs) = (BTreeMap::new(), BTreeMap::new());
        Self { gan, real, held_out: None, labelled: None, fake: None, streams, stages, held, replays, logs }
    }

    fn add_labels(&mut self, data: &Dataset) -> Result<()> {
        let (Some(rows), Some(options), Some(labels)) =
            (labelled_rows(&self.gan.spec, data)?, &self.gan.spec.labels, &data.train.labels)
        else {
            return Ok(());
        };
        let classes = data.classes.len() as i64;
        if let Some(bounds) = &mut self.gan.class_bounds {
            let shares = one_hot(&labels.index_select(0, &rows), classes).mean_dim(0, false, None);
            bounds.copy_(&shares.cumsum(0, Kind::Float));
        }
        self.labelled = (options.critic_weight > 0.0).then(|| self.real.labelled(labels, classes, Some(&rows)));
        if options.head.reads_classes() {
            self.real = self.real.labelled(labels, classes, None);
            let labels = data.held_out.as_ref().and_then(|split| split.labels.as_ref());
            self.held_out =
                self.held_out.take().zip(labels).map(|(loader, labels)| loader.labelled(labels, classes, None));
        }
        Ok(())
    }

    fn ready(mut self) -> Result<Self> {
        self.gan.critic_model.load(self.gan.state.device())?;
        for phase in self.phases() {
            if let Phase::Apply(turn) = phase {
                self.held.insert(turn, self.gan.player(turn).network.weights.zeros_like());
            }
        }
        self.speed_up()?;
        Ok(self)
    }

    /// The mean of all that was logged since the last call, with the samplers' diagnostics, or where the run diverged.
    pub fn take_logs(&mut self) -> Result<BTreeMap<String, f64>, Divergence> {
        let taken: Vec<_> =
            std::mem::take(&mut self.logs).into_iter().map(|((turn, terms), log)| log.means(turn, terms)).collect();
        if let Some(first) =
            taken.iter().filter_map(|means| means.as_ref().err()).min_by_key(|divergence| divergence.step)
        {
            return Err(first.clone());
        }
        let mut logs: BTreeMap<String, f64> = taken.into_iter().flatten().flatten().collect();
        for turn in Turn::BOTH {
            let player = self.gan.player(turn);
            let sums = numbers(&player.network.weights.sum_dim_intlist(1, false, None));
            if let Some(chain) = sums.iter().position(|sum| !sum.is_finite()) {
                return Err(Divergence { step: self.gan.step, player: turn, chain, term: "weights" });
            }
            for (key, values) in player.sampler.inner.diagnostics() {
                logs.insert(format!("{turn}/{key}"), values.mean(None).double_value(&[]));
            }
        }
        Ok(logs)
    }
}

/// Counts one more for a player, and gives the count before.
fn next(counts: &mut [u64; 2], turn: Turn) -> u64 {
    counts[turn as usize] += 1;
    counts[turn as usize] - 1
}
