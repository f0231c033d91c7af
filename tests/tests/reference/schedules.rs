//! The rate at each step.

use ganzoo_core::schedule::Schedule;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::draft;

fn schedule(block: &str) -> Schedule {
    draft(&format!("schedule: {block}")).block("schedule").unwrap()
}

#[test]
fn each_curve_passes_through_its_known_points() {
    // ½(1 + cos 45°).
    let quarter = 0.853_553_390_593_273_7;
    let curves = [
        ("{type: constant, start: 100, end: 200, floor: 0}", [1.0; 6]),
        ("{type: linear, start: 100, end: 200, floor: 0.2}", [1.0, 1.0, 0.8, 0.6, 0.2, 0.2]),
        ("{type: cosine, start: 100, end: 200, floor: 0}", [1.0, 1.0, quarter, 0.5, 0.0, 0.0]),
        ("{type: cyclical, period: 100, floor: 0}", [1.0, 1.0, quarter, 0.5, 1.0, 0.5]),
    ];
    for (block, rates) in curves {
        for (step, rate) in [0, 100, 125, 150, 200, 950].into_iter().zip(rates) {
            assert!((schedule(block).rate(step) - rate).abs() < 1e-12, "{block} at step {step}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, cases: 48, ..Default::default() })]

    #[test]
    fn a_falling_rate_stays_between_the_floor_and_one(
        curve in prop::sample::select(&["linear", "cosine"]), start in 0..50u64, end in 0..50u64, floor in 0.0..1.0f64,
    ) {
        let schedule = schedule(&format!("{{type: {curve}, start: {start}, end: {end}, floor: {floor}}}"));
        let rates: Vec<f64> = (0..60).map(|step| schedule.rate(step)).collect();
        prop_assert!(rates.is_sorted_by(|earlier, later| earlier >= later));
        prop_assert!((rates[0] - 1.0).abs() < 1e-12 && (rates[59] - floor).abs() < 1e-12);
    }
}
