//! Features for vectors.

use ganzoo_core::data::Dataset;
use ganzoo_core::eval::Classes;
use ganzoo_core::eval::Extractor;
use ganzoo_core::eval::FeaturesSpec;
use ganzoo_core::eval::Provenance;
use ganzoo_core::units::Units;

use crate::prelude::*;

plugin! {
    /// Each column less its mean and over its standard deviation in the real training samples, so that every column counts
    /// alike whatever its units. It is the default for tables. A constant column keeps its own scale.
    pub struct StandardizedSpec: Features("standardized") {}
}

impl FeaturesSpec for StandardizedSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_vectors(data)
    }

    fn build(&self, data: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        let Units::Columns { centre, spread } = Units::fit(&data.train.samples) else { bail!("it takes vectors") };
        let spread: Vec<f64> = spread.into_iter().map(|spread| if spread > 0.0 { spread } else { 1.0 }).collect();
        Ok(Box::new(Columns::new(&centre, &spread, device)))
    }
}

plugin! {
    /// Vectors as they are, in their own units: for columns that share a unit, or that are features already.
    pub struct RawSpec: Features("raw") {}
}

impl FeaturesSpec for RawSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_vectors(data)
    }

    /// The vectors are read as logits.
    fn classes(&self) -> Option<Classes> {
        Some(Classes::Foreign)
    }

    fn build(&self, _: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Columns::new(&[0.0], &[1.0], device)))
    }
}

fn require_vectors(data: &Dataset) -> Result<()> {
    ensure!(!data.shape().is_image(), "it takes vectors, and the data is {}", data.shape());
    Ok(())
}

struct Columns {
    centre: Tensor,
    spread: Tensor,
}

impl Columns {
    fn new(centre: &[f64], spread: &[f64], device: Device) -> Self {
        let [centre, spread] = [centre, spread].map(|values| Tensor::from_slice(values).to_device(device));
        Self { centre, spread }
    }
}

impl Extractor for Columns {
    fn provenance(&self) -> Provenance {
        // The real samples decide the rest, and a protocol has their fingerprint.
        Provenance { fingerprint: "columns".into(), resize: "none".into(), as_in_papers: false }
    }

    fn batch(&self) -> i64 {
        4096
    }

    fn features(&self, samples: &Tensor) -> Tensor {
        (samples - &self.centre) / &self.spread
    }
}
