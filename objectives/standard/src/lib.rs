//! The original GAN.

use ganzoo_core::prelude::*;

choices! {
    /// What the generator minimises.
    pub enum GeneratorLoss {
        /// softplus(−f), which keeps its gradient when the critic wins.
        NonSaturating,
        /// −softplus(f), the critic's own loss negated.
        Minimax,
    }
}

plugin! {
    /// The original GAN (Goodfellow and others, 2014): the critic is a classifier of real against fake.
    ///
    /// ```text
    /// critic:     mean softplus(−r) + mean softplus(f)
    /// generator:  mean softplus(−f),   or −mean softplus(f)
    /// ```
    ///
    /// These are the negative log-likelihoods of the two posteriors of Bayesian GAN (Saatchi and Wilson, 2017), so with
    /// `sghmc` this is Bayesian GAN. That paper sums over opponents, which divides the temperature by their number; here
    /// they are averaged.
    pub struct StandardSpec: Objective("standard") {
        /// The generator's loss.
        loss: GeneratorLoss = GeneratorLoss::NonSaturating,
    }
    recommends "defaults.yaml"
}

impl ObjectiveSpec for StandardSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(self.clone())
    }
}

impl Objective for StandardSpec {
    fn critic_loss(&self, game: &Game) -> Loss {
        Loss::new((-game.real_scores()).softplus() + game.fake_scores().softplus())
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::new(match self.loss {
            GeneratorLoss::NonSaturating => (-game.fake_scores()).softplus(),
            GeneratorLoss::Minimax => -game.fake_scores().softplus(),
        })
    }
}
