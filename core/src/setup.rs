//! What a loss or an augmentation is built from.

use std::cell::RefCell;
use std::rc::Rc;

use tch::{Kind, Tensor};

use crate::game::{Value, Variable};
use crate::schedule::Ramp;
use crate::state::State;

type Rule = Box<dyn Fn(u64) -> f64>;

/// Hands out the numbers that last from update to update.
#[derive(Clone)]
pub struct Setup {
    state: State,
    /// Of critics, and of generators.
    chains: [i64; 2],
    scheduled: Rc<RefCell<Vec<(Tensor, Rule)>>>,
}

impl Setup {
    /// For a game with this many critics and generators.
    pub fn new(state: State, critics: i64, generators: i64) -> Self {
        Self { state, chains: [critics, generators], scheduled: Rc::default() }
    }

    /// The same, for the plugin whose variables start with `name`.
    pub fn scope(&self, name: &str) -> Self {
        Self { state: self.state.scope(name), ..self.clone() }
    }

    /// A number that lasts from update to update. Each critic has its own, it is kept in f64, and it is checkpointed.
    pub fn variable(&self, name: &str, initial: f64) -> Variable {
        self.variable_for([self.chains[0], 1], name, initial)
    }

    /// As [`Setup::variable`], with one for each generator. It is for the generator's loss.
    pub fn generator_variable(&self, name: &str, initial: f64) -> Variable {
        self.variable_for([1, self.chains[1]], name, initial)
    }

    /// As [`Setup::variable`], with one for all chains. It is set to their mean.
    pub fn shared_variable(&self, name: &str, initial: f64) -> Variable {
        self.variable_for([1, 1], name, initial)
    }

    fn variable_for(&self, [critics, generators]: [i64; 2], name: &str, initial: f64) -> Variable {
        Variable::new(self.state.full(name, &[critics, generators, 1, 1], initial, Kind::Double))
    }

    /// A number that follows the clock: it is `rule(step)` after `step` generator steps. A plain number would freeze
    /// under replay.
    pub fn scheduled(&self, rule: impl Fn(u64) -> f64 + 'static) -> Value {
        let number = Tensor::zeros([1; 4], (Kind::Float, self.state.device()));
        self.scheduled.borrow_mut().push((number.shallow_clone(), Box::new(rule)));
        Value::new(number)
    }

    /// A setting that starts at `first`, and follows `ramp`.
    pub fn ramped(&self, first: f64, ramp: &Ramp) -> Value {
        let ramp = ramp.clone();
        self.scheduled(move |step| ramp.at(first, step))
    }

    /// Sets every scheduled number for the updates after `step` generator steps.
    pub fn set_clock(&self, step: u64) {
        for (number, rule) in self.scheduled.borrow_mut().iter_mut() {
            let _ = number.fill_(rule(step));
        }
    }
}
