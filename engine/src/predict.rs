//! A classifier's predictions as a table.

use std::path::Path;

use anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::files;
use ganzoo_core::units::numbers;
use ganzoo_report::csv_text;
use tch::Tensor;

use crate::train::Classifier;

/// Writes a row for each sample of `data`, in order.
pub fn write(path: &Path, classifier: &Classifier, classes: &[String], data: &Dataset) -> Result<()> {
    let prediction = classifier.predict(&data.train.samples);
    let labels = numbers(&prediction.probabilities.argmax(1, false));
    let extras = Tensor::stack(&[&prediction.uncertainty, &prediction.disagreement], 1);
    let values = numbers(&Tensor::cat(&[&prediction.probabilities, &extras], 1));
    files::write_atomically(path, |file| {
        let mut table = csv::Writer::from_writer(file);
        let probabilities = classes.iter().map(|class| format!("p_{class}"));
        let last = ["uncertainty", "disagreement"].into_iter().chain(data.sources.first().map(|_| "file"));
        table.write_record(["label".into()].into_iter().chain(probabilities).chain(last.map(String::from)))?;
        for (index, (&label, row)) in labels.iter().zip(values.chunks(classes.len() + 2)).enumerate() {
            let (label, file) =
                (csv_text(&classes[label as usize]), data.sources.get(index).map(|file| csv_text(file)));
            table.write_record([label].into_iter().chain(row.iter().map(|value| format!("{value:.8}"))).chain(file))?;
        }
        Ok(table.flush()?)
    })
}
