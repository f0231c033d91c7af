//! How the critic does, measured without training it.

use std::collections::BTreeMap;

use ganzoo_core::eval::chance_above;
use ganzoo_core::game::{Game, Samples, Turn};
use ganzoo_core::nn::Mode;
use ganzoo_core::objective::Estimate;
use ganzoo_core::units::numbers;
use tch::Tensor;

use super::{Inputs, Trainer};

/// Batches behind each number of [`Trainer::fit`].
const FIT_BATCHES: u64 = 8;

impl Trainer {
    /// How the critic does on training samples and on held-out ones, against the same fakes: its loss, its distance,
    /// and the chance that it scores a real sample above a fake (`auc`). `overfitting` is the chance that it scores a
    /// training sample above a held-out one.
    pub fn fit(&mut self) -> BTreeMap<String, f64> {
        let (gan, streams) = (&self.gan, &self.streams);
        let (mut measured, mut real_scores) = (BTreeMap::new(), Vec::new());
        for (split, loader) in [("train", Some(&mut self.real)), ("held_out", self.held_out.as_mut())] {
            let Some(loader) = loader else { continue };
            let (mut loss, mut batches, mut real, mut fake) = (0.0, Vec::new(), Vec::new(), Vec::new());
            for index in 0..FIT_BATCHES {
                streams.restart("fit", index);
                loader.stage(&streams.data);
                let inputs = Inputs { real: loader.draw(&streams.data), labelled: None, fake: None };
                gan.play(Turn::Critic, inputs, streams, false, |game| {
                    loss += gan.losses.adversarial(Turn::Critic, game).total().to_number() / FIT_BATCHES as f64;
                    batches.extend(gan.losses.objective.distance(game).map(|estimate| estimate.parts()));
                    real.extend(numbers(&game.real_scores().tensor().mean_dim(0, false, None)));
                    fake.extend(numbers(&game.fake_scores().tensor().mean_dim(0, false, None)));
                });
            }
            let distance = (!batches.is_empty()).then(|| Estimate::pooled(Estimate::sums(&batches), batches.len()));
            let named = [("loss", Some(loss)), ("distance", distance), ("auc", Some(chance_above(&real, &fake)))];
            measured.extend(named.into_iter().filter_map(|(name, value)| Some((format!("{name}/{split}"), value?))));
            real_scores.push(real);
        }
        if let [train, held_out] = &real_scores[..] {
            measured.insert("overfitting".into(), chance_above(train, held_out));
        }
        measured.retain(|_, value| value.is_finite());
        measured
    }

    /// The gap and the scale of the objective's [`Estimate`] on two batches of one size, in the data's units, if the
    /// objective is a distance.
    pub fn estimate(&self, batches: [&Tensor; 2]) -> Option<[f64; 2]> {
        let (gan, device) = (&self.gan, self.gan.state.device());
        let [real, fake] =
            batches.map(|batch| Samples::batch(&gan.data.units.to_network(&batch.to_device(device)), None));
        let critics = gan.critic_pass(Mode::EVALUATE);
        let game = Game::new(&critics, Turn::Critic, real, fake, &self.streams.penalty);
        gan.losses.objective.distance(&game).map(|estimate| estimate.parts())
    }
}
