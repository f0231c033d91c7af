//! What holds for any input.

use std::path::Path;

use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::{Units, numbers};
use ganzoo_engine::spec::Draft;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixtures::normal;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn noise_is_gaussian_and_uncorrelated(seed: u64, count in 200_000..200_064_i64) {
        let draws = normal(&[count], seed).to_kind(Kind::Double);
        let ranks = (Tensor::arange(count, (Kind::Double, draws.device())) + 0.5) / count as f64;
        let furthest = (draws.sort(0, false).0.special_ndtr() - ranks).abs().max().double_value(&[]);
        // Kolmogorov's statistic passes 2.3 about once in 20,000 tries.
        prop_assert!(furthest * (count as f64).sqrt() < 2.3);
        // The two halves of a Box-Muller pair lie 32 apart.
        for values in [draws.shallow_clone(), (draws.square() - 1.0) / 2.0_f64.sqrt()] {
            for lag in [1, 32, 64] {
                let correlation = (&values * values.roll([lag], [0])).mean(None).double_value(&[]);
                prop_assert!(correlation.abs() * (count as f64).sqrt() < 4.5, "lag {lag}: {correlation}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn vectors_come_back_in_their_own_units(seed: u64, centre in -1e9..1e9_f64, spread in 1e-2..1e6_f64) {
        let table = normal(&[20, 2], seed).to_kind(Kind::Double) * Tensor::from_slice(&[spread, 0.0]) + centre;
        let units = Units::fit(&table);
        let errors = numbers(&(units.to_data(&units.to_network(&table)) - &table).abs().amax([0], false));
        prop_assert!(errors[0] < spread * 1e-4 && errors[1] == 0.0, "{errors:?}");
    }

    #[test]
    fn no_setting_makes_checking_panic(
        key in "(data|sampler|critic_sampler|critic|labels|train|eval|regularizers|compare)(\\.(type|lr|steps|schedule|norm|0|)){0,2}",
        value in "null|-1|1e400|0|50%|adam|r1|\\[\\]|\\[r1, 3\\]|\\{\\}|\\{type: 3\\}|\\[\\[\\]\\]|true|é",
    ) {
        let mut draft = Draft::parse("data: ring", "spec", Path::new("")).unwrap();
        if draft.set(&format!("{key}={value}")).is_ok() && let Err(problems) = draft.check() {
            prop_assert!(problems.0.iter().all(|problem| !problem.key.is_empty() && !problem.message.is_empty()));
        }
    }
}
