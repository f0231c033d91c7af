//! A generator plugin, with its class input.

use std::rc::Rc;

use anyhow::{Result, ensure};
use tch::{Kind, Tensor};

use crate::spec::Spec;
use ganzoo_core::data::Shape;
use ganzoo_core::model::Generator;
use ganzoo_core::nn::{Layout, Mode, Network, Pass};

/// The generator's architecture, apart from any weights.
pub struct GeneratorModel {
    model: Box<dyn Generator>,
    /// Its tensors. `classes` is 0 unless it is conditional.
    pub layout: Rc<Layout>,
    /// The length of its noise vector.
    pub latent: i64,
}

impl GeneratorModel {
    /// Builds the generator of `spec` for samples of `shape`.
    pub fn new(spec: &Spec, shape: Shape, classes: i64) -> Result<Self> {
        let conditional = spec.labels.as_ref().is_some_and(|labels| labels.conditional);
        let mut layout = Layout { classes: if conditional { classes } else { 0 }, ..Layout::default() };
        let latent = spec.generator.latent();
        let inputs = latent + layout.classes;
        let model = spec.generator.build(&mut layout, inputs, shape)?;
        let per_class = layout.params.iter().any(|slot| slot.numel() == 0);
        ensure!(!per_class, "conditional batch norm needs `labels: {{conditional: true}}`");
        ensure!(!layout.mixes_samples() || spec.train.batch > 1, "batch norm needs a `train.batch` of 2 or more");
        super::check_size(&layout, spec.chains.generator)?;
        Ok(Self { model, layout: layout.into(), latent })
    }

    /// Changes whenever a field of the plugin does.
    pub(super) fn digest(&self) -> u64 {
        ganzoo_torch::digest_of_fields(&*self.model)
    }

    /// Samples `[chains, N, ...]`, from latents `[chains, N, latent]` and one-hot classes `[chains, N, K]`.
    pub fn generate(&self, network: &Network, mode: Mode, latents: &Tensor, classes: Option<&Tensor>) -> Tensor {
        self.run(network, mode, latents, classes, |pass, input| self.model.forward(pass, input))
    }

    /// The samples of a trained network, drawn towards the typical one: all the way at a `truncation` of 0, and not at all at 1.
    pub fn generate_truncated(
        &self,
        network: &Network,
        latents: &Tensor,
        classes: Option<&Tensor>,
        truncation: f64,
    ) -> Tensor {
        self.run(network, Mode::EVALUATE, latents, classes, |pass, input| {
            if truncation == 1.0 {
                return self.model.forward(pass, input);
            }
            self.model.truncated(pass, input, truncation).unwrap_or_else(|| {
                let shorter = input.copy();
                let _ = shorter.narrow(-1, 0, self.latent).g_mul_scalar_(truncation);
                self.model.forward(pass, &shorter)
            })
        })
    }

    fn run(
        &self,
        network: &Network,
        mode: Mode,
        latents: &Tensor,
        classes: Option<&Tensor>,
        forward: impl Fn(&Pass, &Tensor) -> Tensor,
    ) -> Tensor {
        let input = classes.map_or_else(|| latents.shallow_clone(), |classes| Tensor::cat(&[latents, classes], -1));
        network.run(mode, &input, classes, |pass, input| vec![forward(pass, input)]).remove(0).to_kind(Kind::Float)
    }
}
