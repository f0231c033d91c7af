//! Three digits as the channels of one image.

use std::sync::{Arc, Mutex};

use ganzoo_core::data::{DataSpec, Dataset, Modes, Split};
use ganzoo_core::eval::{Extractor, default_for};
use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::spec::FilePath;
use ganzoo_core::tch::{Device, Kind};

use crate::idx::IdxSpec;
use crate::published::MnistSpec;

const DIGITS: i64 = 10;
const CHANNELS: i64 = 3;
/// The probability that the classifier must give each digit of a sample of high quality.
const SURE: f64 = 0.9;

plugin! {
    /// Stacked MNIST (Metz and others, 2017): three random digits are the channels of a colour image, so there are 1,000 modes.
    ///
    /// It is scored as in PacGAN (Lin and others, 2018). A classifier, trained once on MNIST, reads each channel of 26,000 samples.
    /// `modes` counts the triples that it sees, and `reverse_kl` is the divergence of their shares from equal ones, in nats. A
    /// sample is of high quality if each of its digits gets a probability of 0.9. Each triple is also a class.
    pub struct StackedMnistSpec: Data("stacked-mnist") {
        /// The number of training images. A tenth as many are made of test digits, and held out.
        #[schemars(range(min = 10, max = 1_000_000))]
        count: i64 = 128_000,
        /// The seed that chooses the digits.
        seed: u64 = 0,
        /// The side that digits are scaled to. Left out, they keep their size.
        #[schemars(range(min = 8, max = 64))]
        size: Option<i64> = None,
        /// A folder with MNIST's four files. Left out, they are downloaded once into the cache.
        path: Option<FilePath> = None,
        /// The address of another folder that holds the same files.
        mirror: Option<String> = None,
    }
    recommends "stacked_mnist.yaml"
}

impl DataSpec for StackedMnistSpec {
    fn load(&self) -> Result<Dataset> {
        let digits = match &self.path {
            Some(path) => IdxSpec { path: path.clone(), size: self.size }.load()?,
            None => MnistSpec { mirror: self.mirror.clone(), size: self.size }.load()?,
        };
        ensure!(
            digits.classes.len() as i64 == DIGITS,
            "data.path: expected {DIGITS} classes, found {}",
            digits.classes.len()
        );
        let random = stream(self.seed, "stacks", Device::Cpu);
        let stacks = |split: &Split, count: i64| {
            let rows = random.indices(CHANNELS * count, split.count());
            let channels: Vec<Tensor> =
                rows.chunk(CHANNELS, 0).iter().map(|it| split.samples.index_select(0, it)).collect();
            let labels =
                split.labels.as_ref().map(|labels| triples(&labels.index_select(0, &rows).view([CHANNELS, -1])));
            Split { samples: Tensor::cat(&channels, 3), labels }
        };
        let train = stacks(&digits.train, self.count);
        Ok(Dataset {
            held_out: digits.held_out.as_ref().map(|split| stacks(split, self.count / 10)),
            classes: (0..DIGITS.pow(3)).map(|triple| format!("{triple:03}")).collect(),
            modes: Some(Arc::new(Triples(default_for(&digits)?.build(&digits, Device::Cpu)?.into()))),
            train: train.clone(),
            ..Dataset::new(train.samples)
        })
    }
}

/// The number that each column of three digits spells.
fn triples(digits: &Tensor) -> Tensor {
    digits.unbind(0).into_iter().reduce(|number, digit| number * DIGITS + digit).expect("there are digits")
}

/// The modes, as a classifier of single digits tells them.
struct Triples(Mutex<Box<dyn Extractor>>);

impl Modes for Triples {
    fn shares(&self) -> Vec<f64> {
        vec![1.0 / DIGITS.pow(3) as f64; DIGITS.pow(3) as usize]
    }

    fn nearest(&self, samples: &Tensor) -> (Tensor, Tensor) {
        let classifier = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let features = classifier.all_features(&Tensor::cat(&samples.split(1, 3), 0), Device::Cpu);
        let logits = classifier.logits(&features).expect("grey images with classes are scored by a classifier");
        let (sureness, digits) = logits.softmax(1, Kind::Double).unflatten(0, [CHANNELS, -1]).max_dim(2, false);
        (triples(&digits), (1.0 - sureness.amin([0], false)) / (1.0 - SURE))
    }

    fn counts_every_sample(&self) -> bool {
        true
    }
}
