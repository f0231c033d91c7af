//! The data sets of a comparison, each loaded once.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use ganzoo_core::data::{DataInfo, Dataset};
use ganzoo_core::registry::{Plugin, tagged};

use crate::specs::noted;

#[derive(Default)]
pub struct Library(Mutex<HashMap<String, (Dataset, DataInfo)>>);

impl Library {
    /// The data that `spec` describes. Every caller shares its tensors.
    pub fn get(&self, spec: &Plugin<dyn tagged::Data>) -> Result<(Dataset, DataInfo)> {
        let key = serde_json::to_string(spec)?;
        let mut loaded = self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if !loaded.contains_key(&key) {
            let data = noted(spec.load()?);
            let info = data.info()?;
            loaded.insert(key.clone(), (data, info));
        }
        Ok(loaded[&key].clone())
    }
}
