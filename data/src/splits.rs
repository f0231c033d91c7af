//! Putting a data set together from its splits.

use ganzoo_core::data::{Dataset, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;

/// A data set of these splits. Classes that have no name in `names` are called by their numbers.
pub fn dataset(train: Split, held_out: Option<Split>, mut names: Vec<String>) -> Dataset {
    let labels = std::iter::once(&train).chain(&held_out).filter_map(|split| split.labels.as_ref());
    let count = labels.map(|labels| labels.max().int64_value(&[]) + 1).max().unwrap_or(0);
    names.extend((names.len() as i64..count).map(|class| class.to_string()));
    let empty = Dataset::new(Tensor::new());
    Dataset { train, held_out, classes: names, ..empty }
}

/// Names for columns that have none.
pub fn numbered_columns(count: i64) -> Vec<String> {
    (1..=count).map(|column| format!("x{column}")).collect()
}

/// Of `count` rows, those to train on and a `share` to hold out, each in order. The choice is the same in every run.
pub fn divide(count: usize, share: f64) -> [Vec<i64>; 2] {
    let held = ((count as f64 * share).ceil() as i64).min(count as i64 - 1);
    let order = stream(0, "hold out", Device::Cpu).permutation(count as i64);
    [order.slice(0, held, None, 1), order.slice(0, 0, held, 1)]
        .map(|rows| Vec::try_from(rows.sort(0, false).0).expect("a permutation is a list of integers"))
}

/// Moves a `share` of the training samples to the held-out split.
pub fn hold_out(dataset: Dataset, share: f64) -> Dataset {
    if share == 0.0 {
        return dataset;
    }
    let [train, held_out] = divide(dataset.train.count() as usize, share).map(|rows| {
        let pick = |all: &Tensor| all.index_select(0, &Tensor::from_slice(&rows));
        Split { samples: pick(&dataset.train.samples), labels: dataset.train.labels.as_ref().map(pick) }
    });
    Dataset { train, held_out: Some(held_out), ..dataset }
}
