use ganzoo_core::game::one_hot;
use ganzoo_core::prelude::*;
use ganzoo_core::tch;

plugin! {
    /// FixMatch (Sohn and others, 2020): where the critic is sure of a plain unlabelled sample's class, it should give
    /// that class to the same sample with noise and augmentation.
    ///
    /// ```text
    /// weight · mean [max p(plain) ≥ confidence] · cross-entropy(p(noisy), argmax p(plain))
    /// ```
    ///
    /// It needs a `labels` block, and noise in the critic or an augmentation.
    pub struct FixMatchSpec: Regularizer("fixmatch") {
        /// The term's weight.
        #[schemars(range(min = 0))]
        weight: f64 = 1.0,
        /// The step at which it starts. It hardens the critic's guesses, the wrong ones too, so it waits until they are good.
        start: Step = Step::percent(50),
        /// The probability from which the critic counts as sure.
        #[schemars(range(min = 0, max = 1))]
        confidence: f64 = 0.9,
    }
}

impl RegularizerSpec for FixMatchSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Regularizer> {
        let (weight, start) = (self.weight, self.start.get());
        let weight = setup.scheduled(move |step| if step < start { 0.0 } else { weight });
        Box::new(FixMatch { weight, confidence: self.confidence })
    }

    fn reads_logits(&self) -> bool {
        true
    }
}

struct FixMatch {
    weight: Value,
    confidence: f64,
}

impl Regularizer for FixMatch {
    fn critic_loss(&self, game: &Game) -> Loss {
        let probabilities = tch::no_grad(|| game.scorer().score_plainly(game.real()).probabilities());
        let (sureness, classes) = probabilities.max_dim(-1, false);
        let guesses = one_hot(&classes, probabilities.size()[4]) * sureness.ge(self.confidence).unsqueeze(-1);
        Loss::term("consistency", game.real_output().cross_entropy(&(guesses * self.weight.tensor())))
    }
}
