//! Stacked MNIST, on digits that are each a bar at a height of its own.

use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_engine::evaluator::Evaluator;
use ganzoo_engine::spec::Draft;
use ganzoo_tests::Sandbox;

const SIDE: usize = 12;

fn bar(digit: usize) -> Vec<u8> {
    (0..SIDE * SIDE).map(|pixel| if pixel / SIDE == digit + 1 { 255 } else { 0 }).collect()
}

fn with_digits() -> Sandbox {
    let sandbox = Sandbox::with_spec(
        "data: {type: stacked-mnist, path: digits, count: 3000}\ngenerator: {width: 2}\ncritic: {width: 2}\ntrain: {steps: 1}",
    );
    let header = |sizes: &[usize]| {
        let sizes = sizes.iter().flat_map(|&size| (size as u32).to_be_bytes()).collect::<Vec<_>>();
        [vec![0, 0, 8, sizes.len() as u8 / 4], sizes].concat()
    };
    for split in ["train", "t10k"] {
        let digits = || (0..1000).map(|index| index % 10);
        sandbox.write(
            &format!("digits/{split}-images-idx3-ubyte"),
            [header(&[1000, SIDE, SIDE]), digits().flat_map(bar).collect()].concat(),
        );
        sandbox.write(
            &format!("digits/{split}-labels-idx1-ubyte"),
            [header(&[1000]), digits().map(|it| it as u8).collect()].concat(),
        );
    }
    sandbox
}

#[test]
fn real_stacks_score_as_a_uniform_draw_of_their_size_does() {
    let sandbox = with_digits();
    sandbox.run("train spec.yaml --out run --set data.count=60000 --set data.size=16").ok();
    let summary = sandbox.json("run/summary.json");
    assert_eq!(summary["protocol"]["samples"], 26_000);
    let (floor, count) = (&summary["floor"]["scores"], summary["floor"]["samples"].as_f64().unwrap());
    // Twice the count times the divergence is about χ² with 999 degrees of freedom.
    assert!((floor["reverse_kl"].as_f64().unwrap() * 2.0 * count / 999.0 - 1.0).abs() < 0.2, "{floor} of {count}");
    assert!(floor["modes"].as_f64() > Some(990.0) && floor["high_quality"].as_f64() > Some(0.99), "{floor}");
}

#[test]
fn every_sample_counts_towards_the_triple_that_it_spells() {
    let sandbox = with_digits();
    let (spec, data) = Draft::read(&sandbox.path("spec.yaml")).unwrap().load().unwrap();
    let stack =
        |digits: [usize; 3]| Tensor::stack(&digits.map(|it| Tensor::from_slice(&bar(it)).view([SIDE as i64; 2])), 2);
    let blend = |share: i32| {
        let [from, to] = [[4, 5, 6], [7, 5, 6]].map(|digits| stack(digits).to_kind(Kind::Float));
        from.lerp(&to, f64::from(share) / 100.0).to_kind(Kind::Uint8)
    };
    let blends = Tensor::stack(&(0..100).map(blend).collect::<Vec<_>>(), 0);
    let unsure = blends.get(data.modes.as_ref().unwrap().nearest(&blends).1.argmax(0, false).int64_value(&[]));
    let fakes = Tensor::stack(&[stack([1, 2, 3]), stack([1, 2, 3]), stack([3, 2, 1]), unsure], 0);
    let scores = Evaluator::new(&spec.eval, &data, Device::Cpu).unwrap().score_with_classes(&fakes, None).unwrap();
    assert_eq!((scores["modes"], scores["high_quality"]), (3.0, 0.75));
    let expected = 0.5 * 500_f64.ln() + 0.5 * 250_f64.ln();
    assert!((scores["reverse_kl"] - expected).abs() < 1e-9, "{scores:?}");
}
