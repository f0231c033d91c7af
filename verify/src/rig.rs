//! A plugin at work in the engine's own trainer, beside small parts.

use std::ops::Range;

use ganzoo_core::data::{DataInfo, Dataset};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::state::State;
use ganzoo_core::tch::{Device, Kind};
use ganzoo_core::units::Units;
use ganzoo_engine::spec::{Chains, EvalSpec, Labels, Spec, Speed, Train};
use ganzoo_engine::train::{Gan, Trainer};

use crate::parts::{DescentSpec, GaussianSpec, Given, InTurn, Logistic, SmoothSpec};
use crate::updates::{Updater, keeps_chains_apart, replays, resumes};
use crate::{Check, Report};

/// The mean and the deviation of each number of a real sample.
pub const TARGET: (f64, f64) = (0.8, 0.5);
pub const VECTORS: Shape = Shape::Vector(12);
pub const IMAGES: Shape = Shape::Image { channels: 3, height: 16, width: 16 };
const CLASSES: i64 = 3;

/// A run to check a plugin in. Put the plugin in its `spec`.
#[derive(Clone)]
pub struct Rig {
    pub spec: Spec,
    pub shape: Shape,
}

impl Rig {
    pub fn on(shape: Shape) -> Self {
        let spec = Spec {
            init: None,
            data: Given {}.into(),
            generator: GaussianSpec { numbers: shape.numel() }.into(),
            critic: SmoothSpec {}.into(),
            objective: Logistic::default().into(),
            regularizers: Vec::new(),
            augment: Vec::new(),
            sampler: DescentSpec::default().into(),
            critic_sampler: DescentSpec::default().into(),
            update: InTurn::default().into(),
            chains: Chains::default(),
            labels: None,
            train: Train { batch: if shape.is_image() { 8 } else { 64 }, average: 0.0, ..Train::default() },
            eval: EvalSpec::default(),
            speed: Speed { graphs: Some(false), ..Speed::default() },
            seed: 0,
            device: "cpu".into(),
            shares: Default::default(),
        };
        Self { spec, shape }
    }

    /// On vectors if `check` allows them, and else on images.
    pub fn on_what_suits(check: impl Fn(Shape) -> Result<()>) -> Result<Self> {
        check(VECTORS).map(|()| Self::on(VECTORS)).or_else(|_| check(IMAGES).map(|()| Self::on(IMAGES)))
    }

    pub fn add_labels(&mut self, head: Plugin<dyn tagged::Head>) {
        let conditional = head.reads_classes();
        self.spec.labels = Some(Labels { count: None, head, conditional, critic_weight: 1.0, generator_weight: 0.0 });
    }

    pub fn with_chains(&self, critic: i64, generator: i64) -> Self {
        let mut rig = self.clone();
        rig.spec.chains = Chains { critic, generator, ..Chains::default() };
        rig
    }

    pub fn try_trainer(&self) -> Result<Trainer> {
        let (shape, count) = (self.shape, if self.shape.is_image() { 64 } else { 4096 });
        let numbers =
            stream(0, "real", Device::Cpu).normal(&[vec![count], shape.dims()].concat()) * TARGET.1 + TARGET.0;
        let columns = |value| vec![value; shape.numel() as usize];
        // The networks see these numbers as they are.
        let (samples, units) = match shape.is_image() {
            true => ((numbers + 1.0) * 127.5, Units::Pixels),
            false => (numbers, Units::Columns { centre: columns(0.0), spread: columns(1.0) }),
        };
        let data = with_classes(Dataset::new(samples));
        let (classes, pixels, fingerprint) = (data.classes.clone(), data.pixels, String::new());
        let info = DataInfo { shape, count, units, classes, columns: Vec::new(), pixels, fingerprint };
        Trainer::new(Gan::new(self.spec.clone(), info, Device::Cpu)?, &data)
    }

    pub fn trainer(&self) -> Trainer {
        self.try_trainer().unwrap_or_else(|error| panic!("{error:#}"))
    }

    /// The checks that hold for any part of an update. If it runs at all, it says whether a run repeats.
    pub fn check_updates(&self, report: &mut Report) -> Option<bool> {
        let runs = || {
            let mut trainer = self.try_trainer()?;
            trainer.advance(0..2);
            Ok(())
        };
        report.run(Check::Runs, runs).then(|| {
            let several = self.with_chains(2, 3);
            let repeats = report.run(Check::Resume, || resumes(|| several.trainer()));
            report.run(Check::Replay, || {
                replays(several.trainer())?;
                let mut trainer = several.trainer();
                trainer.advance(0..1);
                trainer.find_obstacle().map_or(Ok(()), |obstacle| bail!(obstacle))
            });
            repeats
        })
    }

    /// Fails if one chain of a player, moving alone, feels another.
    pub fn chains_stay_apart(&self, turn: Turn) -> Result<()> {
        let mut alone = self.with_chains(2, 3);
        alone.spec.update = InTurn { rests: Turn::BOTH.map(|other| other != turn) }.into();
        // A variable belongs to a critic, so from their second update on, the generators rightly meet in it.
        keeps_chains_apart(|| alone.trainer(), turn.name(), if turn == Turn::Critic { 3 } else { 1 })
    }
}

/// The same samples, in a few classes by turns.
pub fn with_classes(mut data: Dataset) -> Dataset {
    data.train.labels = Some(Tensor::arange(data.train.count(), (Kind::Int64, Device::Cpu)).remainder(CLASSES));
    data.classes = (0..CLASSES).map(|class| class.to_string()).collect();
    data
}

impl Updater for Trainer {
    fn state(&self) -> &State {
        &self.gan.state
    }

    fn prepare(&mut self, step: u64) {
        self.gan.step = step;
        self.gan.losses.set_clock(step);
        self.phases().into_iter().for_each(|phase| Trainer::prepare(self, phase, 0));
    }

    fn compute(&mut self) {
        self.phases().into_iter().for_each(|phase| drop(Trainer::compute(self, phase)));
    }

    fn advance(&mut self, steps: Range<u64>) {
        self.gan.step = steps.start;
        steps.for_each(|_| self.step());
    }
}
