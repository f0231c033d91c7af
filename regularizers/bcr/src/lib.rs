//! Balanced consistency regularization.

use ganzoo_core::augment::{mirror, translate};
use ganzoo_core::prelude::*;

plugin! {
    /// Balanced consistency regularization (Zhao and others, 2021): an image should keep its score when T mirrors and
    /// shifts it, whether it is real or fake.
    ///
    /// ```text
    /// critic:  λ [mean (D(real) − D(T real))² + mean (D(fake) − D(T fake))²]
    /// ```
    pub struct Bcr: Regularizer("bcr") {
        /// The penalty's weight.
        #[schemars(range(min = 0))]
        lambda: f64 = 10.0,
        /// Whether half of the images are mirrored. Turn it off for digits and text.
        flip: bool = true,
        /// The largest shift, as a share of the side.
        #[schemars(range(min = 0, max = 1))]
        translation: f64 = 0.125,
    }
}

impl RegularizerSpec for Bcr {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }

    fn check(&self, shape: Shape) -> Result<()> {
        shape.require_images("bcr")
    }
}

impl Regularizer for Bcr {
    fn critic_loss(&self, game: &Game) -> Loss {
        let change = |samples: &Tensor| {
            let images = samples.flatten(0, 3);
            let images = if self.flip { mirror(&images, game.random()) } else { images };
            translate(&images, self.translation, game.random()).reshape_as(samples)
        };
        let [real, fake] = [game.real(), game.fake()].map(|samples| game.scores(&samples.map(change)));
        Loss::term("bcr", ((game.real_scores() - real).square() + (game.fake_scores() - fake).square()) * self.lambda)
    }
}
