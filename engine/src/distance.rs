//! Trains a critic on part of two sets, picks its best state on a second part, and scores it on a third.

use std::collections::BTreeMap;

use crate::device::Request;
use crate::spec::Draft;
use crate::train::{Gan, Trainer, is_small};
use anyhow::{Context, Result, ensure};
use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::objective::Estimate;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Tensor};
use ganzoo_core::units::Units;
use ganzoo_records::statistics;
use std::path::Path;

use crate::failure::Failed;
use ganzoo_core::notes::Progress;

const FEWEST: i64 = 20;
/// How often the critic is tried on the validation part.
const TRIALS: u64 = 30;
const MOST_VALIDATION: i64 = 50_000;
/// The jackknife's fewest blocks, and the most numbers in one.
const BLOCKS: i64 = 50;
const BLOCK_NUMBERS: i64 = 1 << 18;

/// The program's spec for a distance, and what it sets for each kind of sample.
pub struct Defaults {
    pub spec: &'static str,
    pub on_vectors: &'static [&'static str],
    pub on_images: &'static [&'static str],
}

inventory::collect!(Defaults);

pub struct Found {
    pub objective: &'static str,
    pub distance: f64,
    pub interval: [f64; 2],
    pub held_out: i64,
    /// The objective's logs over the last stretch of training.
    pub logs: BTreeMap<String, f64>,
}

/// The default critic, with `KEY=VALUE` changes.
pub fn draft(images: bool, changes: &[String]) -> Result<Draft> {
    let defaults = inventory::iter::<Defaults>().next().context("this program has no defaults for a distance")?;
    let mut draft = Draft::parse(defaults.spec, "distance", Path::new(""))?;
    let sized = if images { defaults.on_images } else { defaults.on_vectors };
    sized.iter().copied().chain(changes.iter().map(String::as_str)).try_for_each(|assignment| draft.set(assignment))?;
    Ok(draft)
}

/// The distance between two sets of samples of one shape, with `KEY=VALUE` changes to the default critic.
pub fn between(sets: [&Tensor; 2], changes: &[String]) -> Result<Found> {
    let spec = &draft(Shape::of(sets[0]).is_image(), changes)?.resolve(&Dataset::new(sets[0].shallow_clone()))?;
    ensure!(
        spec.critic.pack() == 1,
        "a critic with `pack` would measure the distance between packs, not between samples"
    );
    let smaller = sets[0].size()[0].min(sets[1].size()[0]);
    ensure!(smaller >= FEWEST, "each set needs at least {FEWEST} samples, and one has {smaller}");
    let (test_count, validation_count) = (smaller * 2 / 5, (smaller / 10).min(MOST_VALIDATION));
    // One order for sets of one size keeps a row and its twin in the same part, so neither leaks into the other's score.
    let parts = sets.map(|set| {
        let order = stream(spec.seed, "parts", Device::Cpu).permutation(set.size()[0]);
        let counts = [test_count, validation_count, set.size()[0] - test_count - validation_count];
        order.split_with_sizes(counts, 0).iter().map(|rows| set.index_select(0, rows)).collect::<Vec<_>>()
    });
    let [test, validation, train] = [0, 1, 2].map(|part| parts.each_ref().map(|set| set[part].shallow_clone()));

    let mut info = Dataset::new(Tensor::cat(&train, 0)).info()?;
    let unit = if spec.objective.measures_length() { share_one_unit(&mut info.units) } else { 1.0 };
    ganzoo_core::threads::use_threads(spec.speed.threads.unwrap_or(if is_small(spec, &info)? {
        1
    } else {
        ganzoo_core::threads::threads()
    }));
    let device = Request::of(spec, &info)?.choose()?;
    let mut trainer = Trainer::between(Gan::new(spec.clone(), info, device)?, train)?;

    let not_a_distance =
        || format!("`{}` is not a distance; the reference says which objectives are", spec.objective.name());
    let validate =
        |trainer: &Trainer| blocks(trainer, &validation).map(|blocks| ratio(&blocks)).with_context(not_a_distance);
    let mut best = (validate(&trainer)?.max(f64::MIN), trainer.gan.state.snapshot());
    let (progress, mut logs) = (Progress::new(spec.train.steps), BTreeMap::new());
    for step in 1..=spec.train.steps {
        trainer.step();
        progress.reach(step);
        // A small set is soon overfitted, so the early steps are tried more densely.
        if step.is_multiple_of(spec.train.steps.div_ceil(TRIALS)) || step.is_power_of_two() || step == spec.train.steps
        {
            logs = trainer.take_logs().map_err(|divergence| Failed(divergence.to_string()))?;
            let score = validate(&trainer)?;
            if score >= best.0 {
                best = (score, trainer.gan.state.snapshot());
            }
        }
    }
    trainer.gan.state.restore(&best.1)?;

    let blocks = blocks(&trainer, &test).with_context(not_a_distance)?;
    let (estimate, margin) = (ratio(&blocks), jackknife_margin(&blocks));
    // A distance is never negative, though its estimate can be.
    let [distance, low, high] = [estimate, estimate - margin, estimate + margin].map(|value| value.max(0.0) * unit);
    Ok(Found { objective: spec.objective.name(), distance, interval: [low, high], held_out: test_count, logs })
}

/// Scales every column alike, since a length depends on their proportions, and returns that scale.
fn share_one_unit(units: &mut Units) -> f64 {
    let Units::Columns { spread, .. } = units else { return 1.0 };
    let unit = (spread.iter().map(|spread| spread * spread).sum::<f64>() / spread.len() as f64).sqrt();
    spread.fill(unit);
    unit
}

/// The gap and the scale on each of some nearly equal blocks of the two sets.
fn blocks(trainer: &Trainer, sets: &[Tensor; 2]) -> Option<Vec<[f64; 2]>> {
    let count = sets[0].size()[0];
    let blocks = (count * Shape::of(&sets[0]).numel() / BLOCK_NUMBERS).max(BLOCKS).min(count);
    let [first, second] = sets.each_ref().map(|set| set.tensor_split(blocks, 0));
    first.iter().zip(&second).map(|(first, second)| trainer.estimate([first, second])).collect()
}

fn ratio(blocks: &[[f64; 2]]) -> f64 {
    Estimate::pooled(Estimate::sums(blocks), blocks.len())
}

/// Half the width of the 95% interval, from leaving out one block at a time.
fn jackknife_margin(blocks: &[[f64; 2]]) -> f64 {
    let (others, [gap, scale]) = (blocks.len() - 1, Estimate::sums(blocks));
    let without = |block: &[f64; 2]| others as f64 * Estimate::pooled([gap - block[0], scale - block[1]], others);
    statistics::margin(&blocks.iter().map(without).collect::<Vec<_>>()).expect("there are several blocks")
}
