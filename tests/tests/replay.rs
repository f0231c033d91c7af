//! Which runs are replayed by default. It registers plugins of its own, so it is a program of its own.

use std::cell::Cell;
use std::path::Path;

use ganzoo as _;
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Device;
use ganzoo_engine::spec::Draft;
use ganzoo_engine::train::{Gan, Trainer};

plugin! {
    /// A loss that computes on the host.
    struct HostSpec: Objective("host") {
        /// Whether it branches on a value, where it would otherwise count its calls.
        reads: bool = false,
        /// The call from which the count shows in the loss.
        from: f64 = 0.0,
    }
}

impl ObjectiveSpec for HostSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(Host { reads: self.reads, from: self.from, calls: Cell::new(0.0) })
    }
}

struct Host {
    reads: bool,
    from: f64,
    calls: Cell<f64>,
}

impl Objective for Host {
    fn critic_loss(&self, game: &Game) -> Loss {
        let gap = game.fake_scores() - game.real_scores();
        self.calls.set(self.calls.get() + 1.0);
        match self.reads {
            true if gap.to_number() < -1e6 => Loss::new(gap.square()),
            true => Loss::new(gap),
            false => Loss::new(gap * self.calls.get().max(self.from)),
        }
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_scores())
    }
}

fn replays(settings: &str) -> bool {
    ganzoo_core::threads::use_threads(1);
    let (spec, data) =
        Draft::parse(&format!("{{data: ring, {settings}}}"), "test", Path::new("")).unwrap().load().unwrap();
    Trainer::new(Gan::new(spec, data.info().unwrap(), Device::Cpu).unwrap(), &data).unwrap().replays()
}

#[test]
fn the_built_in_methods_are_replayed() {
    for objective in ["standard", "fisher", "wgan-gp", "wgan-clip"] {
        for sampler in ["adam", "rmsprop", "sgd", "sghmc"] {
            assert!(replays(&format!("objective: {objective}, sampler: {sampler}")), "{objective} + {sampler}");
        }
    }
}

#[test]
fn a_loss_that_would_freeze_stays_eager() {
    assert!(!replays("objective: {type: host, reads: true}"));
    assert!(!replays("objective: {type: host, reads: false}"));
    assert!(!replays("objective: {type: host, from: 1000}"));
}
