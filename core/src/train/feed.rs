//! Batches of real samples.

use ganzoo_torch::RandomSource;
use tch::{Device, Tensor};

use super::one_hot;
use crate::data::Split;
use crate::game::Samples;
use crate::spec::Spec;
use crate::units::Units;

/// Draws batches, with replacement, from some rows of a split.
pub struct Feed {
    /// Images as bytes, or vectors in the networks' units.
    samples: Tensor,
    /// The rows to draw from, if not all.
    rows: Option<Tensor>,
    /// Each sample's class and the number of classes, if batches carry them.
    labels: Option<(Tensor, i64)>,
    batch: i64,
    /// Where the next batch waits, if the samples are too large for the device.
    staged: Option<Vec<Tensor>>,
}

impl Feed {
    /// Batches from all of `split`, without classes.
    pub fn new(split: &Split, units: &Units, spec: &Spec, device: Device) -> Self {
        let samples = match units {
            Units::Pixels => split.samples.shallow_clone(),
            Units::Columns { .. } => units.to_network(&split.samples),
        };
        let resident = (samples.numel() * samples.kind().elt_size_in_bytes()) as u64 >> 20 < spec.speed.resident_mib;
        let samples = if resident { samples.to_device(device) } else { samples };
        Self { samples, rows: None, labels: None, batch: spec.train.batch, staged: (!resident).then(Vec::new) }
    }

    /// Batches with classes from the same samples: from `rows`, or from all.
    pub fn labelled(&self, labels: &Tensor, classes: i64, rows: Option<&Tensor>) -> Self {
        let device = self.samples.device();
        Self {
            samples: self.samples.shallow_clone(),
            rows: rows.map(|rows| rows.to_device(device)),
            labels: Some((labels.to_device(device), classes)),
            batch: self.batch,
            staged: self.staged.as_ref().map(|_| Vec::new()),
        }
    }

    /// Sends the next batch to `device` if it is not there. This is the part of a draw that a graph cannot replay.
    pub fn stage(&mut self, random: &RandomSource, device: Device) {
        if self.staged.is_none() {
            return;
        }
        let drawn = self.gather(random);
        let staged = self.staged.get_or_insert_default();
        if staged.is_empty() {
            staged.extend(drawn.iter().map(|part| part.to_device(device)));
        }
        staged.iter_mut().zip(&drawn).for_each(|(place, part)| place.copy_(part));
    }

    /// The next batch, in the networks' units.
    pub fn draw(&self, random: &RandomSource) -> Samples {
        let gathered = self.staged.is_none().then(|| self.gather(random));
        let parts = self.staged.as_ref().or(gathered.as_ref()).expect("a batch is staged or gathered");
        let classes = self.labels.as_ref().map(|(_, classes)| one_hot(&parts[1], *classes));
        let samples = if parts[0].dim() == 4 { &Units::Pixels.to_network(&parts[0]) } else { &parts[0] };
        Samples::batch(samples, classes.as_ref())
    }

    /// The samples of a batch, then their labels.
    fn gather(&self, random: &RandomSource) -> Vec<Tensor> {
        let count = self.rows.as_ref().unwrap_or(&self.samples).size()[0];
        let drawn = random.indices(self.batch, count).to_device(self.samples.device());
        let rows = self.rows.as_ref().map_or_else(|| drawn.shallow_clone(), |rows| rows.index_select(0, &drawn));
        let columns = std::iter::once(&self.samples).chain(self.labels.as_ref().map(|(labels, _)| labels));
        columns.map(|column| column.index_select(0, &rows)).collect()
    }
}
