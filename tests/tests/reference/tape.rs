//! A replay on the CPU against libtorch itself, in any layout.

use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::torch::{RandomSource, Tape};
use proptest::prelude::*;

const OPERATIONS: [fn(&Tensor, &Tensor) -> Tensor; 12] = [
    |a, b| a + b,
    |a, b| a - b,
    |a, b| a * b,
    |a, b| a / b,
    |a, b| 0.3 - a * 0.1 + b / 7.0,
    |a, b| -a.square() + b.pow_tensor_scalar(3),
    |a, b| a.copy().g_mul_(&b.to_kind(a.kind())),
    |a, b| a.leaky_relu() + a.leaky_relu_backward(&b.to_kind(a.kind()), 0.2, true),
    |a, b| Tensor::cat(&[a, &b.expand_as(a), a], -2),
    |a, b| a.zeros_like() + b.ones_like() * b,
    |a, b| a.to_kind(Kind::Float) * b.to_kind(Kind::Double),
    |a, b| a + b.mean_dim(1, true, None) + b.sum(None),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn a_replay_gives_libtorchs_bits(
        seed: u64,
        shape in [1..5_i64, 1..12_i64, 1..20_i64],
        order in Just(vec![0_i64, 1, 2]).prop_shuffle(),
        broadcast: [bool; 3],
        doubles: [bool; 2],
        step in 1..3_i64,
    ) {
        let random = RandomSource::on_host(seed, Device::Cpu);
        let [first, second] = doubles.map(|double| if double { Kind::Double } else { Kind::Float });
        let mut a = random.normal(&shape).to_kind(first).slice(2, 0, None, step).permute(order);
        let other: Vec<i64> = a.size().into_iter().zip(broadcast).map(|(length, one)| if one { 1 } else { length }).collect();
        let mut b = random.normal(&other).to_kind(second);

        let mut results = Vec::new();
        let tape = Tape::record(|| results.extend(OPERATIONS.map(|operation| operation(&a, &b))));
        a.copy_(&random.normal(&a.size()));
        b.copy_(&random.normal(&other));
        tape.replay();
        for (index, (operation, replayed)) in OPERATIONS.iter().zip(&results).enumerate() {
            prop_assert!(replayed.equal(&operation(&a, &b)), "operation {}", index);
        }
    }
}

#[test]
fn replayed_sums_and_means_give_libtorchs_bits_at_a_networks_sizes() {
    let random = RandomSource::on_host(0, Device::Cpu);
    for shape in [[1, 96, 40], [3, 300, 33], [2, 4500, 3], [1, 17, 7], [10, 64, 1], [1, 2, 5000]] {
        let reduced = |x: &Tensor| {
            let axes = [&[1][..], &[-1], &[1, 2], &[0, 2]];
            let each =
                axes.into_iter().flat_map(|axes| [x.sum_dim_intlist(axes, true, None), x.mean_dim(axes, false, None)]);
            each.chain([x.sum(None)]).collect::<Vec<_>>()
        };
        let (mut x, mut results) = (random.normal(&shape), Vec::new());
        let tape = Tape::record(|| results = reduced(&x));
        x.copy_(&random.normal(&shape));
        tape.replay();
        assert!(results.iter().zip(reduced(&x)).all(|(replayed, eager)| replayed.equal(&eager)), "{shape:?}");
    }
}
