//! A formula's one loop, and the tensor operations that a GPU runs in its place.

use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::threads::use_threads;
use ganzoo_core::torch::{Formula, Number, RandomSource};

use crate::relative_error;
use crate::sampler;

/// Uses every operation, a value after its last copy was changed, and each state in the other's place.
#[derive(Clone, Copy)]
struct Tangle;

impl Formula<2, 3> for Tangle {
    fn next<N: Number>(self, [a, b]: [N; 2], [each, row, scalar]: [N; 3]) -> [N; 2] {
        let scale = (row * each.clone().square() + 1.0).rsqrt();
        let shifted = (b.clone() - scalar.clone()).toward(each, 0.25) / (b.square() + 2.0).sqrt();
        [shifted, (a * 3.0).add_product(scale, scalar)]
    }
}

#[test]
fn both_ways_give_the_formula_and_leave_its_inputs_alone() {
    use_threads(3);
    let random = stream(0, "formula", Device::Cpu);
    for (kind, [chains, width]) in [Kind::Float, Kind::Double]
        .into_iter()
        .flat_map(|kind| [[1, 1], [3, 1], [2, 16], [3, 37], [2, 40_001]].map(|shape| (kind, shape)))
    {
        let shapes: [&[i64]; 5] = [&[chains, width], &[chains, width], &[chains, width], &[chains, 1], &[]];
        let given = shapes.map(|shape| random.uniform(shape).to_kind(kind));
        let [a, b, each, row, scalar] = given.each_ref().map(|it| it.to_kind(Kind::Double).copy());
        Tangle.update([&given[0], &given[1]], [&given[2], &given[3], &given[4]]);

        let first = ((&b - &scalar) * 0.75 + &each * 0.25) / (&b * &b + 2.0).sqrt();
        let second = a * 3.0 + &scalar / (&row * &each * &each + 1.0).sqrt();
        for (found, expected) in given.iter().zip([first, second, each, row, scalar]) {
            assert!(relative_error(found, &expected) < 1e-6, "{kind:?}, {chains} × {width}");
        }
    }
}

#[test]
fn every_sampler_moves_alike_both_ways() {
    for block in ["adam", "rmsprop", "sgld", "sgnht", "sghmc", "{type: sghmc, precondition: false, temperature: 0}"] {
        let [looped, by_tensors] = [false, true].map(|strided| {
            let (random, mut sampler) = (RandomSource::on_host(1, Device::Cpu), sampler(block, [3, 50], 100));
            let mut weights = Tensor::zeros([3, 50], (Kind::Float, Device::Cpu));
            for step in 0..10 {
                // The loop takes only contiguous tensors.
                let gradient = random.normal(&[50, 3]).tr();
                sampler.prepare(step, step);
                sampler.inner.step(&mut weights, if strided { gradient } else { gradient.contiguous() }, &random);
            }
            weights
        });
        assert!(relative_error(&looped, &by_tensors) < 1e-5, "{block}");
    }
}
