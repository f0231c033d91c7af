//! A critic made of sine waves.

use ganzoo_core::data::Shape;
use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Layout, Linear, NormKind, Pass};
use ganzoo_core::prelude::*;

plugin! {
    /// One layer of sine waves, for vectors.
    pub struct WavesSpec: Critic("waves") {
        /// The number of waves.
        #[schemars(range(min = 1))]
        width: i64 = 128,
    }
}

impl CriticSpec for WavesSpec {
    fn norm(&self) -> NormKind {
        NormKind::None
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        ensure!(!shape.is_image(), "it takes vectors, and the data is {shape}");
        Ok(Box::new(Waves { layer: Linear::new(layout, "waves", shape.numel(), self.width), width: self.width }))
    }
}

struct Waves {
    layer: Linear,
    width: i64,
}

impl Critic for Waves {
    fn features(&self, pass: &Pass, samples: &Tensor) -> Tensor {
        (self.layer.forward(pass, samples) * 3.0).sin()
    }

    fn width(&self) -> i64 {
        self.width
    }
}
