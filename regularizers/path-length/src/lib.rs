//! Path length regularization.

use ganzoo_core::prelude::*;

plugin! {
    /// Path length regularization (Karras and others, 2020): a step of one size in the latent should change every
    /// sample by as much.
    ///
    /// ```text
    /// J = ∇z ⟨G(z), y⟩,   y Gaussian over √pixels
    /// generator:  weight · mean (‖J‖ − a)²,   then a ← a + rate · (mean ‖J‖ − a)
    /// ```
    ///
    /// A vector counts as one pixel. Under batch norm, J also holds what a latent does to the rest of its batch. It logs
    /// `path_length`, which is `a`.
    pub struct PathLengthSpec: Regularizer("path-length") {
        /// The penalty's weight.
        #[schemars(range(min = 0))]
        weight: f64 = 2.0,
        /// How quickly the moving mean follows.
        #[schemars(range(min = 0, max = 1))]
        rate: f64 = 0.01,
    }
}

impl RegularizerSpec for PathLengthSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Regularizer> {
        Box::new(PathLength { spec: self.clone(), mean: setup.generator_variable("mean", 0.0) })
    }

    fn turns(&self) -> &[Turn] {
        &[Turn::Generator]
    }
}

struct PathLength {
    spec: PathLengthSpec,
    mean: Variable,
}

impl Regularizer for PathLength {
    fn generator_loss(&self, game: &Game) -> Loss {
        let latents = game.latents().map(|latents| latents.detach().set_requires_grad(true));
        let samples = game.generate(&latents);
        let size = samples.tensor().size();
        let pixels: i64 = size[4..size.len() - 1].iter().product();
        let projection = (samples.tensor() * game.random().normal(&size)).sum(None) / (pixels as f64).sqrt();
        let length =
            latents.map(|latents| Tensor::run_backward(&[&projection], &[latents], true, true).remove(0)).norm();

        let mean = self.mean.get();
        Loss::term("path", (&length - &mean).square() * self.spec.weight)
            .then_set(&self.mean, &mean + (length - &mean) * self.spec.rate)
            .log("path_length", mean)
    }
}
