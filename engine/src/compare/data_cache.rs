//! The data sets of a comparison, each loaded once.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use ganzoo_core::data::{DataInfo, Dataset};
use ganzoo_core::registry::{Plugin, tagged};

#[derive(Default)]
pub struct DataCache {
    loaded: Mutex<HashMap<String, (Dataset, DataInfo)>>,
    is_quiet: bool,
}

impl DataCache {
    /// One that leaves out the data's notes, which another process has printed.
    pub fn quiet() -> Self {
        Self { is_quiet: true, ..Self::default() }
    }

    /// The data that `spec` describes. Every caller shares its tensors.
    pub fn get(&self, spec: &Plugin<dyn tagged::Data>) -> Result<(Dataset, DataInfo)> {
        let key = serde_json::to_string(spec)?;
        let mut loaded = self.loaded.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if !loaded.contains_key(&key) {
            let data = spec.load()?;
            data.notes.iter().filter(|_| !self.is_quiet).for_each(|note| note!("{note}"));
            let info = data.info()?;
            loaded.insert(key.clone(), (data, info));
        }
        Ok(loaded[&key].clone())
    }
}
