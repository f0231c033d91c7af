//! Agreement with PyTorch, and with answers that are known exactly.

mod convergence;
mod diffaugment;
mod formulas;
mod games;
mod hazards;
mod langevin;
mod layers;
mod optimizers;
mod plans;
mod pytorch;
mod schedules;
mod tape;
mod updates;
mod warp;

use std::path::Path;

use ganzoo_core::objective::Setup;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::sampler::ScheduledSampler;
use ganzoo_core::state::State;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_engine::spec::Draft;

fn draft(text: &str) -> Draft {
    ganzoo_core::threads::use_threads(1);
    Draft::parse(text, "test", Path::new("")).unwrap()
}

/// The sampler that a YAML block describes.
fn sampler(block: &str, shape: [i64; 2], data_count: i64) -> ScheduledSampler {
    let spec: Plugin<dyn tagged::Sampler> = draft(&format!("sampler: {block}")).block("sampler").unwrap();
    ScheduledSampler::new(&*spec, State::new(Device::Cpu), shape, data_count)
}

/// The largest difference, as a share of the largest expected number.
fn relative_error(found: &Tensor, expected: &Tensor) -> f64 {
    assert_eq!(found.size(), expected.size());
    let largest = |tensor: &Tensor| tensor.abs().max().double_value(&[]);
    largest(&(found.to_kind(Kind::Double) - expected)) / largest(expected).max(f64::MIN_POSITIVE)
}

fn setup() -> Setup {
    Setup::new(State::new(Device::Cpu), 1, 1)
}
