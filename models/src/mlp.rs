//! Fully connected networks.

use ganzoo_core::model::{Critic, CriticSpec, Generator, GeneratorSpec};
use ganzoo_core::nn::{Init, Layout, Linear, Norm, NormKind, Pass, leaky_relu};
use ganzoo_core::prelude::*;

plugin! {
    /// Fully connected layers with leaky rectifiers, then a linear layer to the sample, with tanh for images.
    ///
    /// Without batch or layer norm, all chains run as one batched product.
    pub struct MlpGeneratorSpec: Generator("mlp") {
        /// The length of the noise vector.
        #[schemars(range(min = 1, max = 65_536))]
        latent: i64 = 16,
        /// The width of each hidden layer.
        #[schemars(length(max = 100), inner(range(min = 1, max = 1_000_000)))]
        hidden: Vec<i64> = vec![64, 64, 64],
        /// The norm of each hidden layer.
        norm: NormKind = NormKind::None,
        /// The rectifiers' slope below 0.
        #[schemars(range(min = 0, max = 1))]
        slope: f64 = crate::LEAK,
        /// Hidden weights start uniform within ±gain/√inputs. 1 is PyTorch's default, and 2.4 keeps the variance.
        #[schemars(extend("exclusiveMinimum" = 0))]
        gain: f64 = 1.0,
    }
}

plugin! {
    /// Fully connected layers with leaky rectifiers.
    ///
    /// Without batch or layer norm, all chains run as one batched product.
    pub struct MlpCriticSpec: Critic("mlp") {
        /// The width of each hidden layer. With none, the critic is linear.
        #[schemars(length(max = 100), inner(range(min = 1, max = 1_000_000)))]
        hidden: Vec<i64> = vec![64, 64, 64],
        /// The norm of each hidden layer.
        norm: NormKind = NormKind::None,
        /// The rectifiers' slope below 0.
        #[schemars(range(min = 0, max = 1))]
        slope: f64 = crate::LEAK,
        /// Hidden weights start uniform within ±gain/√inputs. 1 is PyTorch's default, and 2.4 keeps the variance.
        #[schemars(extend("exclusiveMinimum" = 0))]
        gain: f64 = 1.0,
        /// The deviation of the Gaussian noise on the input while training.
        #[schemars(range(min = 0))]
        input_noise: f64 = 0.0,
        /// The deviation of the Gaussian noise after each hidden layer while training.
        #[schemars(range(min = 0))]
        noise: f64 = 0.0,
    }
}

struct Hidden {
    layers: Vec<(Linear, Norm)>,
    slope: f64,
    width: i64,
}

impl Hidden {
    fn new(layout: &mut Layout, inputs: i64, widths: &[i64], norm: NormKind, slope: f64, gain: f64) -> Self {
        (layout.stackable, layout.interleavable) = (true, true);
        let mut hidden = Self { layers: Vec::new(), slope, width: inputs };
        for (index, &width) in widths.iter().enumerate() {
            let (name, bound) = (format!("hidden{index}"), (hidden.width as f64).powf(-0.5));
            hidden.layers.push((
                Linear::with_init(
                    layout,
                    &name,
                    [hidden.width, width],
                    Init::Uniform(gain * bound),
                    Some(Init::Uniform(bound)),
                ),
                Norm::new(layout, &format!("{name}.norm"), norm, width),
            ));
            hidden.width = width;
        }
        hidden
    }

    fn forward(&self, pass: &Pass, input: Tensor, noise: f64) -> Tensor {
        self.layers.iter().fold(input, |x, (linear, norm)| {
            pass.noise(leaky_relu(norm.forward(pass, linear.forward(pass, &x)), self.slope), noise)
        })
    }
}

struct MlpGenerator {
    hidden: Hidden,
    output: Linear,
    shape: Shape,
}

impl GeneratorSpec for MlpGeneratorSpec {
    fn latent(&self) -> i64 {
        self.latent
    }

    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>> {
        layout.spectral = self.norm == NormKind::Spectral;
        let hidden = Hidden::new(layout, inputs, &self.hidden, self.norm, self.slope, self.gain);
        Ok(Box::new(MlpGenerator { output: Linear::new(layout, "output", hidden.width, shape.numel()), hidden, shape }))
    }
}

impl Generator for MlpGenerator {
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor {
        let output = self.output.forward(pass, &self.hidden.forward(pass, input.shallow_clone(), 0.0));
        if self.shape.is_image() { output.tanh().unflatten(-1, self.shape.dims()) } else { output }
    }
}

struct MlpCritic {
    hidden: Hidden,
    spec: MlpCriticSpec,
    shape: Shape,
}

impl CriticSpec for MlpCriticSpec {
    fn norm(&self) -> NormKind {
        self.norm
    }

    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>> {
        let hidden = Hidden::new(layout, shape.numel(), &self.hidden, self.norm, self.slope, self.gain);
        Ok(Box::new(MlpCritic { hidden, spec: self.clone(), shape }))
    }
}

impl Critic for MlpCritic {
    fn features(&self, pass: &Pass, samples: &Tensor) -> Tensor {
        let flat = if self.shape.is_image() { samples.flatten(-3, -1) } else { samples.shallow_clone() };
        self.hidden.forward(pass, pass.noise(flat, self.spec.input_noise), self.spec.noise)
    }

    fn width(&self) -> i64 {
        self.hidden.width
    }
}
