//! The numbers that updates log. They stay on the device until they are asked for.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use tch::Tensor;

use super::Terms;
use ganzoo_core::game::{Loss, Turn};
use ganzoo_core::units::numbers;

/// What one update logged.
pub struct Entry {
    columns: Rc<[Column]>,
    values: Tensor,
}

struct Column {
    name: &'static str,
    is_term: bool,
    /// The lengths of the critic axis and of the generator axis.
    chains: [usize; 2],
}

impl Entry {
    pub(super) fn of(loss: &Loss) -> Self {
        let all = || loss.terms.iter().map(|entry| (entry, true)).chain(loss.logs.iter().map(|entry| (entry, false)));
        let columns = all().map(|(&(name, ref value), is_term)| {
            let size = value.tensor().size();
            Column { name, is_term, chains: [size[0] as usize, size[1] as usize] }
        });
        let values: Vec<Tensor> = all().map(|((_, value), _)| value.tensor().reshape([-1])).collect();
        Self { columns: columns.collect(), values: Tensor::cat(&values, 0) }
    }

    /// A copy that the next replay of a graph does not overwrite.
    pub(super) fn copy(&self) -> Self {
        Self { columns: self.columns.clone(), values: self.values.copy() }
    }
}

/// Where a run first stopped being finite.
#[derive(Clone, Debug)]
pub struct Divergence {
    /// The generator step, counting from 1.
    pub step: u64,
    /// Whose it was.
    pub player: Turn,
    /// The chain.
    pub chain: usize,
    /// The loss term, or `weights`.
    pub term: &'static str,
}

impl fmt::Display for Divergence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { step, player, chain, term } = self;
        write!(formatter, "diverged at step {step}: `{term}` of {player} chain {chain} is not finite")
    }
}

impl std::error::Error for Divergence {}

/// The entries of some terms of one player.
#[derive(Default)]
pub struct Log {
    columns: Rc<[Column]>,
    rows: Vec<Tensor>,
    steps: Vec<u64>,
}

impl Log {
    /// Adds an update of generator step `step`.
    pub fn push(&mut self, step: u64, entry: Entry) {
        self.columns = entry.columns;
        self.rows.push(entry.values);
        self.steps.push(step);
    }

    /// The mean of each `player/name` over updates and chains. `player/loss` sums the main terms.
    pub fn means(self, player: Turn, terms: Terms) -> Result<BTreeMap<String, f64>, Divergence> {
        let Self { columns, rows, steps } = self;
        let mut values = numbers(&Tensor::stack(&rows, 0)).into_iter();
        let mut means = vec![0.0; columns.len()];
        for &step in &steps {
            for (column, mean) in columns.iter().zip(&mut means) {
                let [critics, generators] = column.chains;
                for (index, value) in values.by_ref().take(critics * generators).enumerate() {
                    if column.is_term && !value.is_finite() {
                        let chain = if player == Turn::Critic { index / generators } else { index % generators };
                        return Err(Divergence { step, player, chain, term: column.name });
                    }
                    *mean += value / (critics * generators * steps.len()) as f64;
                }
            }
        }
        let count = columns.iter().filter(|column| column.is_term).count();
        let total = (terms == Terms::Main).then(|| ("loss", means[..count].iter().sum()));
        // A lone term is the loss itself.
        let named = columns.iter().map(|column| column.name).zip(means.iter().copied());
        let named = named.skip(usize::from(total.is_some() && count == 1)).chain(total);
        Ok(named.filter(|(_, mean)| mean.is_finite()).map(|(name, mean)| (format!("{player}/{name}"), mean)).collect())
    }
}
