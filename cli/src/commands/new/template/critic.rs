//! The `template-name` critic.

use ganzoo_core::model::{Critic, CriticSpec};
use ganzoo_core::nn::{Layout, Linear, NormKind, Pass, leaky_relu};
use ganzoo_core::prelude::*;

plugin! {
    /// One hidden layer.
    pub struct TemplateNameSpec: Critic("template-name") {
        /// The number of features.
        #[schemars(range(min = 1))]
        width: i64 = 128,
    }
}

impl CriticSpec for TemplateNameSpec {
    fn norm(&self) -> NormKind {
        NormKind::None
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let hidden = Linear::new(layout, "hidden", shape.numel(), self.width);
        Ok(Box::new(Network { hidden, width: self.width }))
    }
}

struct Network {
    hidden: Linear,
    width: i64,
}

impl Critic for Network {
    fn features(&self, pass: &Pass, samples: &Tensor) -> Tensor {
        leaky_relu(self.hidden.forward(pass, &samples.flatten(1, -1)), 0.2)
    }

    fn width(&self) -> i64 {
        self.width
    }
}
