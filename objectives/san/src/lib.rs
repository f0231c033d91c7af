//! The slicing adversarial network.

use ganzoo_core::prelude::*;

plugin! {
    /// The slicing adversarial network (Takida and others, 2024): the critic's features learn from the hinge loss, and
    /// the direction of its last layer from the gap between mean scores.
    ///
    /// ```text
    /// ω = w/‖w‖,   h = ‖w‖ · features,   for the last layer's weights w
    /// critic:     hinge on ⟨stop(ω), h⟩  −  (mean ⟨ω, stop(h(real))⟩ − mean ⟨ω, stop(h(fake))⟩)
    /// generator:  −mean ⟨ω, h(fake)⟩
    /// ```
    ///
    /// The last layer's bias is not used.
    pub struct San: Objective("san") {}
    recommends "defaults.yaml"
}

impl ObjectiveSpec for San {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }

    fn bypasses_score(&self) -> bool {
        true
    }

    fn stops_gradient(&self) -> &[&str] {
        &["hinge", "direction"]
    }
}

impl Objective for San {
    fn critic_loss(&self, game: &Game) -> Loss {
        let weights = game.scorer().last_layer();
        let length = (weights.squared_norm() + 1e-12).sqrt();
        let direction = weights.map(|weights| weights / length.tensor().unsqueeze(-1));
        let [real, fake] = [game.real_output(), game.fake_output()].map(|output| &output.features);

        let fixed = direction.map(Tensor::detach);
        let hinge = (1.0 - real.dot(&fixed) * &length).relu() + (1.0 + fake.dot(&fixed) * &length).relu();
        let gap = (&real.mean() - &fake.mean()).map(Tensor::detach).dot(&direction) * length.detach();
        Loss::term("hinge", hinge).plus("direction", -gap)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(-game.fake_output().features.dot(&game.scorer().last_layer()))
    }
}
