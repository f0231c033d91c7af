//! `ganzoo sample`.

use ganzoo_core::data::bytes_of;
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_data::write_npy;
use ganzoo_tests::Sandbox;

use crate::fixtures::{images, largest_gap, normal, tiny_spec};

fn read(sandbox: &Sandbox, name: &str) -> Tensor {
    ganzoo_data::open(&sandbox.path(name), None).unwrap().train.samples
}

fn drawn(sandbox: &Sandbox, flags: &str) -> Tensor {
    sandbox.run(&format!("sample run --out drawn.npy {flags}")).ok();
    read(sandbox, "drawn.npy").copy()
}

#[test]
fn vectors_come_back_in_their_own_units_with_a_constant_column_exact() {
    let sandbox = Sandbox::with_spec(&tiny_spec("data: {type: table, path: x.csv}"));
    let row = |pair: &[f64]| format!("{},0.1234567890123,{}\n", 1e6 + pair[0], 1e-3 * pair[1]);
    let rows: String = numbers(&normal(&[60, 2], 0)).chunks(2).map(row).collect();
    sandbox.write("x.csv", format!("far,fixed,\"small, signed\"\n{rows}"));
    sandbox.run("train spec.yaml --out run --set chains.generator=2").ok();
    std::fs::remove_file(sandbox.path("x.csv")).unwrap();

    sandbox.run("sample run -n 40 --out new/rows.csv").ok();
    let text = sandbox.read("new/rows.csv");
    assert_eq!(text.lines().next(), Some("far,fixed,\"small, signed\""));
    assert!(text.lines().skip(1).all(|line| line.split(',').nth(1) == Some("0.1234567890123")), "{text}");
    let table = read(&sandbox, "new/rows.csv");
    assert!(numbers(&table).chunks(3).all(|row| (row[0] - 1e6).abs() < 10.0 && row[2].abs() < 1e-2));

    let array = drawn(&sandbox, "-n 40");
    assert_eq!(array.kind(), Kind::Double);
    assert!(array.allclose(&table, 1e-7, 0.0, false));
    assert!(!array.equal(&drawn(&sandbox, "-n 40 --seed 1")));

    // Each sample of the mixture is that of exactly one chain.
    let from = [0, 1].map(|chain| {
        let own = drawn(&sandbox, &format!("-n 40 --chain {chain}")).select(1, 2);
        numbers(&(own - array.select(1, 2)).abs().lt(1e-9))
    });
    assert!(from[0].iter().zip(&from[1]).all(|(a, b)| a + b == 1.0) && from.iter().all(|own| own.contains(&1.0)));

    sandbox.run("sample run -n 40 --out plot.png").ok();
    assert!(image::open(sandbox.path("plot.png")).unwrap().width() > 100);
    sandbox.run("sample run --out x.npy --chain 2").fails(2, &["chains 0 to 1"]);
    sandbox.run("sample run --out x.npy --class 0").fails(2, &["conditional"]);
    sandbox.run("sample run --out folder/").fails(2, &[".npy, .csv or .png"]);
}

#[test]
fn images_are_the_same_in_every_format_and_follow_their_class_and_latents() {
    let more = "data: {type: npy, path: x.npy, labels: y.npy}\nlabels: {conditional: true}";
    let sandbox = Sandbox::with_spec(&tiny_spec(more));
    write_npy(&sandbox.path("x.npy"), &images([20, 8, 10, 3], 2).train.samples).unwrap();
    write_npy(&sandbox.path("y.npy"), &normal(&[20], 0).gt(0).to_kind(Kind::Uint8)).unwrap();
    sandbox.run("train spec.yaml --out run").ok();

    let array = drawn(&sandbox, "-n 12");
    assert_eq!((array.size(), array.kind()), (vec![12, 8, 10, 3], Kind::Uint8));
    sandbox.run("sample run -n 12 --out files/").ok();
    assert!(read(&sandbox, "files").equal(&array));
    sandbox.run("sample run -n 12 --out files/").fails(2, &["not empty"]);
    sandbox.run("sample run -n 12 --out grid.png").ok();
    let grid = image::open(sandbox.path("grid.png")).unwrap().to_rgb8();
    let shown = |pixel: &[u8]| grid.pixels().any(|other| other.0 == pixel);
    assert!(bytes_of(&array).chunks(3).all(shown));

    let latents = normal(&[2, 3], 0);
    write_npy(&sandbox.path("z.npy"), &Tensor::cat(&[&latents, &latents], 0)).unwrap();
    let [first, second] = [0, 1].map(|class| drawn(&sandbox, &format!("--latents z.npy --class {class}")));
    assert!(largest_gap(&first.narrow(0, 0, 2), &first.narrow(0, 2, 2)) <= 1.0);
    assert!(largest_gap(&first.get(0), &first.get(1)) > 1.0 && largest_gap(&first, &second) > 1.0);

    write_npy(&sandbox.path("long.npy"), &normal(&[2, 4], 0)).unwrap();
    sandbox.run("sample run --out x2.npy --latents long.npy").fails(2, &["[N, 3]"]);
    sandbox.run("sample run --out x2.npy --class 2").fails(2, &["no class `2`"]);
    sandbox.run("sample run -n 100000000 --out x2.npy").fails(2, &["in parts"]);
}
