//! What an objective hands back.

use tch::Tensor;

use super::{Value, Variable};

/// A part of the critic's weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All but the last layer.
    Features,
    /// The last layer, with any label head.
    Head,
}

/// The strength of a weight decay.
#[derive(Clone, Debug)]
pub enum Strength {
    /// The same throughout a run.
    Fixed(f64),
    /// Computed in each update, for each critic. No gradient passes through it.
    Varying(Value),
}

impl From<f64> for Strength {
    fn from(strength: f64) -> Self {
        Self::Fixed(strength)
    }
}

impl From<Value> for Strength {
    fn from(strength: Value) -> Self {
        Self::Varying(strength.detach())
    }
}

impl Strength {
    /// `[critics, P]` weights, multiplied by it.
    pub fn times(&self, weights: &Tensor) -> Tensor {
        match self {
            Self::Fixed(strength) => weights * *strength,
            Self::Varying(strength) => weights * strength.tensor().flatten(1, -1).mean_dim(1, true, None),
        }
    }
}

/// Named terms to minimise, numbers to log, and variables to set afterwards. Each is averaged over the batch.
#[derive(Debug, Default)]
pub struct Loss {
    /// The terms, whose sum is the loss.
    pub terms: Vec<(&'static str, Value)>,
    /// What is logged beside the terms.
    pub logs: Vec<(&'static str, Value)>,
    /// Weight decay, which is added to the gradient.
    pub decays: Vec<(Part, Strength)>,
    assignments: Vec<(Value, Value)>,
}

impl Loss {
    /// A loss of one term, named `adversarial`.
    pub fn new(value: Value) -> Self {
        Self::term("adversarial", value)
    }

    /// A loss of one named term.
    pub fn term(name: &'static str, value: Value) -> Self {
        Self::default().plus(name, value)
    }

    /// Adds a term. Its name shows in the logs, and in the message if it is ever NaN.
    pub fn plus(mut self, name: &'static str, value: Value) -> Self {
        self.terms.push((name, value.mean()));
        self
    }

    /// Logs a number.
    pub fn log(mut self, name: &'static str, value: Value) -> Self {
        self.logs.push((name, tch::no_grad(|| value.mean())));
        self
    }

    /// Adds `strength × weight` to the gradient of a part of the critic. The strength is a number or a [`Value`].
    pub fn decay(mut self, part: Part, strength: impl Into<Strength>) -> Self {
        self.decays.push((part, strength.into()));
        self
    }

    /// Sets a variable once the gradient has been taken.
    pub fn then_set(mut self, variable: &Variable, value: Value) -> Self {
        self.assignments.push((variable.get(), value.detach().mean()));
        self
    }

    /// This loss and another.
    pub fn and(mut self, other: Loss) -> Self {
        self.terms.extend(other.terms);
        self.logs.extend(other.logs);
        self.decays.extend(other.decays);
        self.assignments.extend(other.assignments);
        self
    }

    /// The sum of the terms. There must be one.
    pub fn total(&self) -> Value {
        let terms = self.terms.iter().map(|(_, term)| term.clone());
        terms.reduce(|sum, term| sum + term).expect("a loss has a term")
    }

    /// Sets the variables.
    pub fn assign(&self) {
        // One new value may be another variable itself, so all are read before any is written.
        let values: Vec<Tensor> =
            self.assignments.iter().map(|(variable, value)| pooled_for(variable, value)).collect();
        for ((variable, _), value) in self.assignments.iter().zip(values) {
            variable.tensor().shallow_clone().copy_(&value);
        }
    }
}

/// A copy of `value`, averaged over the chains that share `variable`.
fn pooled_for(variable: &Value, value: &Value) -> Tensor {
    let (own, given) = (variable.tensor().size(), value.tensor().size());
    let shared: Vec<i64> = (0..2).filter(|&axis| own[axis] < given[axis]).map(|axis| axis as i64).collect();
    if shared.is_empty() { value.tensor().copy() } else { value.tensor().mean_dim(shared, true, None) }
}
