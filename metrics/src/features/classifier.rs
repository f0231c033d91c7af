use ganzoo_core::data::{Dataset, fingerprint};
use ganzoo_core::eval::Classes;
use ganzoo_core::eval::Extractor;
use ganzoo_core::eval::FeaturesSpec;
use ganzoo_core::eval::cache;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{self, COptimizer, Reduction};
use ganzoo_core::threads::use_threads;

use super::small_network::SmallNetwork;
use super::{has_classes, require_images};
use crate::prelude::*;

const BATCH: i64 = 64;
const PEAK_RATE: f64 = 3e-3;
/// A small set is learnt by heart long before the full number of steps.
const MOST_EPOCHS: i64 = 20;

plugin! {
    /// The 128 features of a small classifier that is trained on the data's own classes. It needs no download, and is the
    /// default for grey images with classes.
    ///
    /// It has three convolutions and a hidden layer, and sees images at up to 32 × 32. It is trained once, on one CPU
    /// thread from a fixed seed, and cached by the data's content. Its scores are not comparable with papers, nor
    /// between data sets.
    pub struct ClassifierSpec: Features("classifier") {
        /// Training steps, of 64 images each. Training also ends after 20 passes over the labelled images.
        #[schemars(range(min = 1, max = 1_000_000))]
        steps: i64 = 1500,
    }
}

impl FeaturesSpec for ClassifierSpec {
    fn check(&self, data: &Dataset) -> Result<()> {
        require_images(data)?;
        ensure!(has_classes(data), "it learns the data's classes, and there are fewer than 2");
        Ok(())
    }

    fn is_default_for(&self, data: &Dataset) -> bool {
        has_classes(data)
    }

    fn classes(&self) -> Option<Classes> {
        Some(Classes::OfTheData)
    }

    fn build(&self, data: &Dataset, device: Device) -> Result<Box<dyn Extractor>> {
        let labels = data.train.labels.as_ref().context("the data has no labels")?;
        let content = fingerprint([&data.train.samples, labels]);
        let key = format!("classifier of {} classes, {} steps on {content}", data.classes.len(), self.steps);
        let weights = cache::kept(&key, || {
            ganzoo_core::note!("Training the classifier that scores these images. It is kept for later runs.");
            // The weights would otherwise depend on the thread count of whichever run came first.
            let threads = tch::get_num_threads();
            use_threads(1);
            let weights = tch::with_grad(|| self.train(data, labels));
            use_threads(threads as usize);
            weights
        })?;
        Ok(Box::new(SmallNetwork { weights }.on(device)))
    }
}

impl ClassifierSpec {
    fn train(&self, data: &Dataset, labels: &Tensor) -> Result<Vec<Tensor>> {
        let labelled = labels.ge(0).nonzero().view([-1]);
        let count = labelled.size()[0];
        ensure!(count > 0, "no training image has a class");
        let network = SmallNetwork::untrained(data.shape(), Some(data.classes.len() as i64));
        let mut optimizer = COptimizer::adam(PEAK_RATE, 0.9, 0.99, 0.0, 1e-8, false)?;
        for weight in &network.weights {
            optimizer.add_parameters(&weight.set_requires_grad(true), 0)?;
        }
        let random = stream(0, "classifier batches", Device::Cpu);
        let steps = self.steps.min((MOST_EPOCHS * count / BATCH).max(50));
        for step in 0..steps {
            ganzoo_core::interrupt::poll();
            let progress = (step as f64 + 0.5) / steps as f64;
            optimizer.set_learning_rate(PEAK_RATE * f64::min(progress / 0.1, (1.0 - progress) / 0.9))?;
            let rows = labelled.index_select(0, &random.indices(BATCH, count));
            let features = network.features(&data.train.samples.index_select(0, &rows));
            let logits = network.logits(&features).expect("it was given classes");
            optimizer.zero_grad()?;
            logits
                .cross_entropy_loss(&labels.index_select(0, &rows), None::<Tensor>, Reduction::Mean, -1, 0.0)
                .backward();
            optimizer.step()?;
        }
        Ok(network.weights.iter().map(Tensor::detach).collect())
    }
}
