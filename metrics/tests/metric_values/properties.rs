//! What holds for any two sets.

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Tensor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_close;
use crate::normal;
use crate::score;

fn two_sets() -> impl Strategy<Value = (Tensor, Tensor)> {
    (0..1000_u64, 7..60_i64, 7..60_i64, 2..40_i64, 0.5..2.0_f64).prop_map(|(seed, real, fake, width, scale)| {
        (normal(seed, real, width), normal(seed + 1, fake, width) * scale + 0.3)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn swapping_the_sets_keeps_distances_and_swaps_precision_with_recall((a, b) in two_sets()) {
        let [forth, back] = [(&a, &b), (&b, &a)].map(|(real, fake)| score("fid, swd, precision, recall", real, fake));
        for (name, mirror) in [("fid", "fid"), ("swd", "swd"), ("precision", "recall"), ("recall", "precision")] {
            assert_close(name, forth[name], back[mirror], 1e-5);
        }
    }

    #[test]
    fn order_and_units_change_scores_only_as_they_should((real, fake) in two_sets(), unit in 1e-3..1e3_f64) {
        let metrics = "fid, swd, mmd, js, precision, recall, density, coverage";
        let convert = |set: &Tensor| {
            (set.index_select(0, &stream(0, "order", Device::Cpu).permutation(set.size()[0])) + 1e4) * unit
        };
        let converted = score(metrics, &convert(&real), &convert(&fake));
        for (name, value) in score(metrics, &real, &fake) {
            let power = match name.as_str() { "fid" => 2, "swd" => 1, _ => 0 };
            assert_close(&name, converted[&name] / unit.powi(power), value, 1e-5);
        }
    }
}
