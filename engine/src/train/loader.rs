//! Batches of real samples.

use std::collections::VecDeque;

use ganzoo_torch::{RandomSource, Transfer, device_memory};
use tch::{Device, Tensor};

use crate::spec::Spec;
use ganzoo_core::data::Split;
use ganzoo_core::game::Samples;
use ganzoo_core::game::one_hot;
use ganzoo_core::units::Units;

/// Data stays on a GPU only if this many times its size would fit.
const ROOM_FOR_TRAINING: u64 = 4;
/// How many transfers the host may be ahead of the GPU. Each holds pinned memory until it has arrived.
const TRANSFERS_AHEAD: usize = 8;

/// Draws batches, with replacement, from some rows of a split.
pub struct Loader {
    /// Images as bytes, or vectors in the networks' units. They are on the host if they are too large for the device.
    samples: Tensor,
    /// The rows to draw from, if not all.
    rows: Option<Tensor>,
    /// Each sample's class and the number of classes, if batches carry them.
    labels: Option<(Tensor, i64)>,
    batch: i64,
    device: Device,
    /// Where the next batch waits, if it is sent from the host.
    staged: Vec<Tensor>,
    under_way: VecDeque<Transfer>,
}

impl Loader {
    /// Batches from all of `split`, without classes.
    pub fn new(split: &Split, units: &Units, spec: &Spec, device: Device) -> Self {
        let mut samples = match units {
            Units::Pixels => split.samples.shallow_clone(),
            Units::Columns { .. } => units.to_network(&split.samples),
        };
        let bytes = (samples.numel() * samples.kind().elt_size_in_bytes()) as u64;
        if let Device::Cuda(index) = device
            && bytes >> 20 < spec.speed.resident_mib
            && bytes * ROOM_FOR_TRAINING <= device_memory(index)
        {
            samples = samples.to_device(device);
        }
        Self::of(samples, spec.train.batch, device)
    }

    fn of(samples: Tensor, batch: i64, device: Device) -> Self {
        Self { samples, rows: None, labels: None, batch, device, staged: Vec::new(), under_way: VecDeque::new() }
    }

    /// Batches with classes from the same samples: from `rows`, or from all.
    pub fn labelled(&self, labels: &Tensor, classes: i64, rows: Option<&Tensor>) -> Self {
        let home = self.samples.device();
        Self {
            rows: rows.map(|rows| rows.to_device(home)),
            labels: Some((labels.to_device(home), classes)),
            ..Self::of(self.samples.shallow_clone(), self.batch, self.device)
        }
    }

    /// Starts to send the next batch to the device, if it is not there. The host then gathers further batches while
    /// the device trains. This is the part of a draw that a graph cannot replay.
    pub fn stage(&mut self, random: &RandomSource) {
        if self.samples.device() == self.device {
            return;
        }
        for (index, part) in self.gather(&random.for_host()).iter().enumerate() {
            let transfer = Transfer::start(part, self.device);
            match self.staged.get_mut(index) {
                Some(place) => place.copy_(&transfer.queued()),
                None => self.staged.push(transfer.queued()),
            }
            self.under_way.push_back(transfer);
        }
        let early = self.under_way.len().saturating_sub(TRANSFERS_AHEAD);
        self.under_way.drain(..early).for_each(|transfer| drop(transfer.wait()));
    }

    /// The next batch, in the networks' units.
    pub fn draw(&self, random: &RandomSource) -> Samples {
        let parts = if self.staged.is_empty() { &self.gather(random) } else { &self.staged };
        let classes = self.labels.as_ref().map(|(_, classes)| one_hot(&parts[1], *classes));
        let samples = if parts[0].dim() == 4 { &Units::Pixels.to_network(&parts[0]) } else { &parts[0] };
        Samples::batch(samples, classes.as_ref())
    }

    /// The samples of a batch, then their labels.
    fn gather(&self, random: &RandomSource) -> Vec<Tensor> {
        let drawn = random.indices(self.batch, self.rows.as_ref().unwrap_or(&self.samples).size()[0]);
        let rows = self.rows.as_ref().map_or_else(|| drawn.shallow_clone(), |rows| rows.index_select(0, &drawn));
        let columns = std::iter::once(&self.samples).chain(self.labels.as_ref().map(|(labels, _)| labels));
        columns.map(|column| column.index_select(0, &rows)).collect()
    }
}
