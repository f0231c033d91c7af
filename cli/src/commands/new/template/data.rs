//! The `template-name` data.

use ganzoo_core::data::{DataSpec, Dataset};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;

plugin! {
    /// Points spread evenly over the unit square.
    pub struct TemplateNameSpec: Data("template-name") {
        /// The number of samples.
        #[schemars(range(min = 2, max = 10_000_000))]
        count: i64 = 10_000,
    }
    recommends "defaults.yaml"
}

impl DataSpec for TemplateNameSpec {
    fn load(&self) -> Result<Dataset> {
        Ok(Dataset::new(stream(0, "samples", Device::Cpu).uniform(&[self.count, 2])))
    }
}
