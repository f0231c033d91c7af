//! The two networks.
//!
//! A model is written for one chain, from the layers in [`crate::nn`]. Samples are `[N, D]` or `[N, H, W, C]`.

use anyhow::Result;
use tch::{Device, Tensor};

use crate::data::Shape;
use crate::nn::{Init, Layout, NormKind, Pass};

/// Makes samples from noise.
pub trait Generator {
    /// From `[N, inputs]` to samples in the networks' [units](crate::units::Units).
    fn forward(&self, pass: &Pass, input: &Tensor) -> Tensor;

    /// As [`Generator::forward`], with its own codes drawn to the share `truncation` of their distance from the mean. If
    /// it gives `None`, that is done to the latents.
    fn truncated(&self, _pass: &Pass, _input: &Tensor, _truncation: f64) -> Option<Tensor> {
        None
    }
}

/// The options of a [`Generator`].
pub trait GeneratorSpec {
    /// The length of the noise vector.
    fn latent(&self) -> i64;

    /// Declares the layers, or refuses the data. `inputs` is the latent's length plus that of a one-hot class.
    fn build(&self, layout: &mut Layout, inputs: i64, shape: Shape) -> Result<Box<dyn Generator>>;
}

/// Finds features of samples. The engine adds the linear layer that scores them, and any label head.
pub trait Critic {
    /// From samples to `[N, width]`, or to `[N, patches, width]` if each of several patches of a sample has a score.
    fn features(&self, pass: &Pass, samples: &Tensor) -> Tensor;

    /// The number of features.
    fn width(&self) -> i64;

    /// [`Critic::features`], and then any `[N, _]` features of a frozen network, less their running mean over real samples.
    /// It takes the place of that method if a regularizer [asks](crate::objective::RegularizerSpec::reads_frozen_features).
    fn with_frozen_features(&self, pass: &Pass, samples: &Tensor) -> (Tensor, Option<Tensor>) {
        (self.features(pass, samples), None)
    }

    /// How the weights of the engine's layers start, with biases of 0. By default they start as any linear layer does.
    fn last_layer_init(&self) -> Option<Init> {
        None
    }

    /// Brings any frozen, pretrained weights to `device`, before its first pass there. They are in no checkpoint.
    fn load(&self, _device: Device) -> Result<()> {
        Ok(())
    }
}

/// The options of a [`Critic`].
pub trait CriticSpec {
    /// Its norm, which decides whether scores are independent, and whether the last layer is spectrally normalised.
    fn norm(&self) -> NormKind;

    /// Declares the layers, or refuses the data.
    fn build(&self, layout: &mut Layout, shape: Shape) -> Result<Box<dyn Critic>>;
}
