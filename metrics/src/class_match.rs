use ganzoo_core::eval::Classes;

use crate::prelude::*;

plugin! {
    /// How often a conditional generator gives the class that it was asked for, as judged by the `classifier` feature
    /// network, which shares nothing with the run's critic.
    ///
    /// `class_match` is that share. `class_match_real` is the same classifier's accuracy on the held-out real samples,
    /// if there are any: about the most that a generator as varied as the data can score. A generator that is not
    /// conditional gets no `class_match`.
    pub struct ClassMatchSpec: Metric("class-match") {}
}

describe![Score::new(
    140,
    "class_match",
    "Class match",
    "How often an independent classifier finds the class that was asked for."
),];

impl Metric for ClassMatchSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("class_match", Higher)]
    }

    fn check(&self, conditions: &Conditions) -> Result<()> {
        let judges = conditions.features.is_some_and(|network| network.classes() == Some(Classes::OfTheData));
        ensure!(judges, "it needs images with classes, and `classifier` as the feature network");
        Ok(())
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let network = evaluation.extractor.context("there is no feature network")?;
        let device = evaluation.fake.features.device();
        let accuracy = |features: &Tensor, classes: &Tensor| -> Result<Tensor> {
            let guesses = network.logits(features).context("the network does not classify")?.argmax(1, false);
            let classes = classes.to_device(device);
            Ok(guesses.eq_tensor(&classes).masked_select(&classes.ge(0)).mean(Kind::Double))
        };
        let Some(asked) = evaluation.asked else { return Ok(Vec::new()) };
        let mut scores = vec![("class_match", number(accuracy(&evaluation.fake.features, asked)?))];

        let held_out =
            evaluation.data.held_out.as_ref().and_then(|split| Some((&split.samples, split.labels.as_ref()?)));
        if let Some((samples, labels)) = held_out.filter(|(_, labels)| number(labels.ge(0).any()) > 0.0) {
            let name = format!("accuracy on {}", ganzoo_core::data::fingerprint([samples, labels]));
            let [real] =
                evaluation.real.remember(&name, || Ok([accuracy(&network.all_features(samples, device), labels)?]))?;
            scores.push(("class_match_real", number(real)));
        }
        Ok(scores)
    }
}
