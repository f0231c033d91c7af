//! Adaptive discriminator augmentation.

mod changes;

use ganzoo_core::augment::{Augmentation, AugmentationSpec};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;
use ganzoo_core::torch::RandomSource;

use self::changes::Amounts;

/// Nearer to 1, the critic could no longer tell an augmented image from a plain one, and changes would leak into samples.
const HIGHEST: f64 = 0.85;

plugin! {
    /// Adaptive discriminator augmentation (Karras and others, 2020): each of eleven changes of geometry and colour is made
    /// with a probability `p`, which rises while the critic is too sure of the real samples.
    ///
    /// ```text
    /// sureness = mean sign(r − ½ (mean r + mean f))
    /// p ← p + sign(sureness − target) · batch / pace,   within [0, 0.85]
    /// ```
    ///
    /// It logs `ada_p` and `sureness`. All critics share one `p`.
    ///
    /// Departures from the paper: sureness is measured from the midpoint of the mean scores and not from 0, so that it
    /// suits objectives whose scores have no natural zero. Images are resampled bilinearly, with no low-pass filter.
    pub struct AdaSpec: Augmentation("ada") {
        /// The sureness above which `p` rises.
        #[schemars(range(min = -1, max = 1))]
        target: f64 = 0.6,
        /// How many real samples the critic sees while `p` moves by 1.
        #[schemars(range(min = 1))]
        pace: f64 = 500_000.0,
        /// The probability at the start.
        #[schemars(range(min = 0, max = 0.85))]
        initial: f64 = 0.0,
        /// A fixed course for the probability, as in R3GAN. It then does not adapt.
        ramp: Option<Ramp> = None,
    }
}

describe![
    Logged::new("ada_p", "Augmentation's probability", "It rises while the critic overfits."),
    Logged::new(
        "sureness",
        "Critic's sureness",
        "From 0, where it cannot tell real from fake, to 1, where it always can."
    ),
];

impl AugmentationSpec for AdaSpec {
    fn check(&self, shape: Shape) -> Result<()> {
        shape.require_images("ada")
    }

    fn build(&self, setup: &Setup) -> Box<dyn Augmentation> {
        let ramped = self.ramp.as_ref().map(|ramp| setup.ramped(self.initial, ramp));
        Box::new(Ada { spec: self.clone(), adapted: setup.shared_variable("probability", self.initial), ramped })
    }
}

struct Ada {
    spec: AdaSpec,
    adapted: Variable,
    ramped: Option<Value>,
}

impl Ada {
    fn probability(&self) -> Value {
        self.ramped.clone().unwrap_or_else(|| self.adapted.get())
    }
}

impl Augmentation for Ada {
    fn apply(&self, images: &Tensor, random: &RandomSource) -> Tensor {
        let probability = self.probability().tensor().to_kind(Kind::Float).view([1]);
        let amounts = Amounts { count: images.size()[0], probability: &probability, random };
        changes::colour(&changes::geometry(images, &amounts), &amounts)
    }

    fn observe(&self, game: &Game) -> Loss {
        let (real, probability) = (game.real_scores(), self.probability());
        let sureness = (&real - (real.mean() + game.fake_scores().mean()) / 2.0).map(Tensor::sign).mean();
        let change = (&sureness - self.spec.target).map(Tensor::sign) * (game.real().axes()[3] as f64 / self.spec.pace);
        Loss::default()
            .then_set(&self.adapted, (&probability + change).map(|next| next.clamp(0.0, HIGHEST)))
            .log("ada_p", probability)
            .log("sureness", sureness)
    }
}
