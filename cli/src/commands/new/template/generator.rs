//! The `template-name` generator.

use ganzoo_core::model::{Generator, GeneratorSpec};
use ganzoo_core::nn::{Layout, Linear, Pass, relu};
use ganzoo_core::prelude::*;

plugin! {
    /// One hidden layer, for vectors.
    pub struct TemplateNameSpec: Generator("template-name") {
        /// The length of the noise vector.
        #[schemars(range(min = 1))]
        latent: i64 = 16,
        /// The hidden layer's width.
        #[schemars(range(min = 1))]
        width: i64 = 128,
    }
}

impl GeneratorSpec for TemplateNameSpec {
    fn latent(&self) -> i64 {
        self.latent
    }

    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        ensure!(!shape.is_image(), "it makes vectors, and the data is {shape}");
        let hidden = Linear::new(layout, "hidden", inputs, self.width);
        Ok(Box::new(Network { hidden, output: Linear::new(layout, "output", self.width, shape.numel()) }))
    }
}

struct Network {
    hidden: Linear,
    output: Linear,
}

impl Generator for Network {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        self.output.forward(pass, &relu(self.hidden.forward(pass, input)))
    }
}
