//! The two sets that a metric compares.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;
use tch::Tensor;

use super::{Extractor, cache};
use crate::data::Dataset;

/// One set of generated samples, against the real ones.
pub struct Evaluation<'a> {
    /// The data that the real samples come from.
    pub data: &'a Dataset,
    /// The real samples, which are the same in every evaluation of a run.
    pub real: &'a SampleSet,
    /// The generated samples.
    pub fake: &'a SampleSet,
    /// The class that each generated sample was asked to have, as i64 `[N]`, if the generator is conditional.
    pub asked: Option<&'a Tensor>,
    /// The feature network, if there is one.
    pub extractor: Option<&'a dyn Extractor>,
}

/// A set of samples, and what metrics have worked out about it.
pub struct SampleSet {
    /// In the data's units, on the CPU.
    pub samples: Tensor,
    /// `[N, F]`, as f32 or f64, on the device. They are the samples themselves if there is no feature network.
    pub features: Tensor,
    /// Names the features' content, if what follows from them is kept on disk.
    cache_key: Option<String>,
    remembered: RefCell<HashMap<String, Vec<Tensor>>>,
}

impl SampleSet {
    /// What follows from the features is kept on disk if there is a `cache_key`.
    pub fn new(samples: Tensor, features: Tensor, cache_key: Option<String>) -> Self {
        Self { samples, features, cache_key, remembered: RefCell::default() }
    }

    /// These rows, as a set of their own.
    pub fn part(&self, rows: &Tensor) -> Self {
        let features = self.features.index_select(0, &rows.to_device(self.features.device()));
        Self::new(self.samples.index_select(0, rows), features, None)
    }

    /// The number of samples.
    pub fn count(&self) -> i64 {
        self.samples.size()[0]
    }

    /// What `make` gives, worked out once however many metrics ask. For real images it is also kept between runs, so
    /// `name` must hold every option that it depends on.
    pub fn remember<const N: usize>(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<[Tensor; N]>,
    ) -> Result<[Tensor; N]> {
        if !self.remembered.borrow().contains_key(name) {
            let make = || make().map(Vec::from);
            let tensors = match &self.cache_key {
                Some(key) => cache::kept(&format!("{name} of {key}"), make)?,
                None => make()?,
            };
            let on_device = tensors.iter().map(|tensor| tensor.to_device(self.features.device())).collect();
            self.remembered.borrow_mut().insert(name.into(), on_device);
        }
        Ok(std::array::from_fn(|index| self.remembered.borrow()[name][index].shallow_clone()))
    }
}
