//! The LeCam regularizer.

use ganzoo_core::prelude::*;

plugin! {
    /// LeCam (Tseng and others, 2021): keeps each side's scores near the other side's recent mean, which helps when
    /// there is little data.
    ///
    /// ```text
    /// λ [mean relu(r − ā_fake)² + mean relu(ā_real − f)²]
    /// ```
    ///
    /// ā are moving averages of the mean scores, from 0.
    pub struct LecamSpec: Regularizer("lecam") {
        /// The penalty's weight.
        #[schemars(range(min = 0))]
        lambda: f64 = 0.01,
        /// The decay of the moving averages.
        #[schemars(range(min = 0, max = 1))]
        decay: f64 = 0.99,
    }
}

impl RegularizerSpec for LecamSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Regularizer> {
        Box::new(Lecam { spec: self.clone(), real: setup.variable("real", 0.0), fake: setup.variable("fake", 0.0) })
    }
}

struct Lecam {
    spec: LecamSpec,
    real: Variable,
    fake: Variable,
}

impl Regularizer for Lecam {
    fn critic_loss(&self, game: &Game) -> Loss {
        let (real, fake, LecamSpec { lambda, decay }) = (game.real_scores(), game.fake_scores(), &self.spec);
        let excess = (&real - self.fake.get()).relu().square() + (self.real.get() - &fake).relu().square();
        Loss::term("lecam", excess * *lambda)
            .then_set(&self.real, self.real.get() * *decay + real * (1.0 - decay))
            .then_set(&self.fake, self.fake.get() * *decay + fake * (1.0 - decay))
    }
}
