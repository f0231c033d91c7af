//! Sources of real samples: generated mixtures, files, and public data sets by name.

mod binary;
mod idx;
mod mixtures;

use ganzoo_core::data::{Dataset, Split};

fn dataset(train: Split) -> Dataset {
    let mut dataset = Dataset::new(train.samples);
    dataset.train.labels = train.labels;
    dataset
}

/// Names for columns that have none.
fn numbered_columns(count: i64) -> Vec<String> {
    (1..=count).map(|column| format!("x{column}")).collect()
}
