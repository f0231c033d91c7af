//! Turns a budget of seconds into steps. A run of fixed length can be resumed and repeated, and its schedule can end
//! on time.

use std::time::Instant;

use crate::spec::Spec;
use crate::train::{Gan, Trainer};
use anyhow::{Result, ensure};
use ganzoo_core::interrupt;
use ganzoo_core::tch::Device;

use super::data_cache::DataCache;
use super::planning::Planner;
use super::pool::Pool;
use super::work::Work;
use crate::failure::Failed;

/// A pilot takes this share of the budget, within these bounds in seconds.
const SHARE: f64 = 0.05;
const BOUNDS: (f64, f64) = (0.25, 10.0);
const WARM_UP_STEPS: u64 = 3;

/// Times the candidates at `places`, as many at once as the runs will be, and gives each the steps that fill `seconds`.
pub fn set_steps(planner: &mut Planner, places: &[(usize, usize)], seconds: f64, pool: &Pool) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    note!("timing {} settings", places.len());
    let length = (SHARE * seconds).clamp(BOUNDS.0, BOUNDS.1);
    let pilot = |&(row, column): &(usize, usize)| Work::Pilot(planner.specs[row][column].clone(), length);
    let rates = pool.run(&places.iter().map(pilot).collect::<Vec<_>>(), |_, _| {}, |_| {})?;
    ensure!(!interrupt::requested(), Failed("stopped before any run started".into()));
    for (index, rate) in rates {
        let rate = rate?.expect("a pilot gives its rate");
        planner.set_steps(places[index], (rate * seconds).round().clamp(1.0, 1e9) as u64)?;
    }
    Ok(())
}

pub fn steps_per_second(spec: &Spec, data_cache: &DataCache, device: Device, length: f64) -> Result<f64> {
    ganzoo_core::threads::use_threads(spec.speed.threads.unwrap_or(1));
    let (data, info) = data_cache.get(&spec.data)?;
    let mut trainer = Trainer::new(Gan::new(spec.clone(), info, device)?, &data)?;
    let mut take = |steps: u64| {
        (0..steps).for_each(|_| trainer.step());
        // This waits for the device. If the run diverges, the real one will say so.
        let _ = trainer.take_logs();
    };
    take(WARM_UP_STEPS);
    let (start, mut steps) = (Instant::now(), 0);
    while start.elapsed().as_secs_f64() < length {
        let more = 1 + steps / 4;
        take(more);
        steps += more;
    }
    Ok(steps as f64 / start.elapsed().as_secs_f64())
}
