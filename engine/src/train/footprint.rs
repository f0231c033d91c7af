//! How much memory a run takes on a CPU, found by measuring a step of a miniature of it.
//!
//! Measuring serves any plugin. The miniature's batch is a prime that divides no tensor of weights, so a tensor's size
//! tells whether it grows with the batch.

use anyhow::Result;
use ganzoo_torch::measure_allocations;
use tch::{Device, Tensor};

use super::size::{gains_by_replay, is_small};
use super::{CriticModel, Gan, GeneratorModel, Trainer, class_count};
use crate::spec::Spec;
use ganzoo_core::data::{DataInfo, Dataset, Split};
use ganzoo_core::nn::Layout;
use ganzoo_core::sampler::SamplerSpec;

const PRIMES: [i64; 8] = [7, 11, 13, 17, 19, 23, 29, 31];
/// More chains than these are worked out from the step between the two.
const CHAINS: [i64; 2] = [2, 3];
/// The weights, their gradient, their average and an optimizer's moments.
const WEIGHT_COPIES: f64 = 5.0;
/// Writing a checkpoint holds the state three times.
const CHECKPOINT_COPIES: f64 = 3.0;
/// The holes that freed tensors leave in the heap.
const SLACK: f64 = 1.2;

/// The bytes that training `spec` takes at its peak, beyond the program and the data. If the weights alone are past
/// `room`, or the model is so small that a step takes next to nothing, nothing is measured.
pub fn footprint(spec: &Spec, data: &Dataset, info: &DataInfo, room: u64) -> Result<u64> {
    let classes = class_count(spec, &info.classes);
    let generator = GeneratorModel::new(spec, info.shape, classes)?.layout;
    let critic = CriticModel::new(spec, info.shape, classes)?.layout;
    let bytes = |layout: &Layout, chains: i64| 4.0 * (layout.weight_count() * chains) as f64;
    let (generators, critics) = (bytes(&generator, spec.chains.generator), bytes(&critic, spec.chains.critic));
    let kept = |sampler: &dyn SamplerSpec, weights: f64| {
        let most = (spec.chains.kept_mib as f64 * 1_048_576.0).max(weights);
        sampler.keeping().map_or(0.0, |keeping| (keeping.most as f64 * weights).min(most))
    };
    let kept =
        kept(&*spec.sampler, generators) + spec.labels.as_ref().map_or(0.0, |_| kept(&*spec.critic_sampler, critics));
    let saving = CHECKPOINT_COPIES * (kept + (WEIGHT_COPIES - 1.5) * (generators + critics));
    let table = if info.shape.is_image() { 0 } else { 8 * data.train.samples.numel() as u64 };
    if saving > room as f64 || is_small(spec, info)? {
        return Ok(saving as u64 + table);
    }

    let mut miniature = spec.clone();
    miniature.speed.graphs = spec.speed.graphs.or(Some(gains_by_replay(spec, info)?));
    miniature.chains.kept_mib = 0;
    miniature.train.critic_steps = 1;
    miniature.labels.iter_mut().for_each(|labels| labels.count = None);
    let slots = [&generator, &critic].into_iter().flat_map(|layout| layout.params.iter().map(|slot| slot.numel()));
    let sizes: Vec<i64> = slots.chain([generator.weight_count(), critic.weight_count()]).collect();
    let prime = PRIMES.into_iter().find(|prime| sizes.iter().all(|size| size % prime != 0)).unwrap_or(37);
    miniature.train.batch = prime * spec.critic.pack();

    let (few, mut training) = (first_samples(data), 0.0);
    for (generators, generators_part) in corners(spec.chains.generator) {
        for (critics, critics_part) in corners(spec.chains.critic) {
            (miniature.chains.generator, miniature.chains.critic) = (generators, critics);
            let step =
                || Trainer::new(Gan::new(miniature.clone(), info.clone(), Device::Cpu)?, &few).map(|mut it| it.step());
            let (outcome, peaks) = measure_allocations(prime, step);
            outcome?;
            let peak =
                peaks.others as f64 + peaks.multiples as f64 * spec.train.batch as f64 / miniature.train.batch as f64;
            training += generators_part * critics_part * peak;
        }
    }
    Ok(f64::max(SLACK * training + kept, saving) as u64 + table)
}

/// The chains to measure, each with its part in the line that goes through them to `chains`.
fn corners(chains: i64) -> Vec<(i64, f64)> {
    let [low, high] = CHAINS;
    if chains <= high {
        vec![(chains, 1.0)]
    } else {
        vec![(low, (high - chains) as f64), (high, (chains - low) as f64)]
    }
}

/// Two samples, both of the first class.
fn first_samples(data: &Dataset) -> Dataset {
    let labels = data.train.labels.as_ref().map(|_| Tensor::from_slice(&[0_i64; 2]));
    Dataset { train: Split { samples: data.train.samples.narrow(0, 0, 2), labels }, held_out: None, ..data.clone() }
}
