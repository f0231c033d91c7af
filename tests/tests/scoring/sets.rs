use ganzoo_core::random::stream;
use ganzoo_core::tch::Device;
use ganzoo_core::units::numbers;
use ganzoo_tests::Sandbox;

use crate::eval;
use crate::number;
use crate::write_images;
use crate::write_vectors;

#[test]
fn two_sets_of_vectors_get_the_usual_scores_and_their_protocol() {
    let sandbox = Sandbox::default();
    write_vectors(&sandbox, "a.npy", [1001, 4], 0.0);
    write_vectors(&sandbox, "b.npy", [1001, 4], 0.5);
    let scores = eval(&sandbox, "--real a.npy --fake b.npy");
    assert!((number(&scores, "fid") - 1.0).abs() < 1e-6);
    for name in ["kid", "kid_std", "precision", "recall", "density", "coverage"] {
        assert!(number(&scores, name) > 0.0);
    }
    let protocol = &scores["protocol"];
    assert_eq!([&protocol["samples"], &protocol["real_samples"], &protocol["recall.neighbours"]], [1001, 1001, 5]);

    let text = sandbox.run("eval --real a.npy --fake b.npy --metrics FID").ok();
    assert!(text.starts_with("fid: 1\nprotocol:") && text.contains("samples: 1001"), "{text}");
}

#[test]
fn columns_of_two_tables_are_matched_by_name() {
    let sandbox = Sandbox::default();
    sandbox.write("a.csv", "height,age\n170,30\n180,45\n160,20\n");
    sandbox.write("b.csv", "age,height\n30,170\n45,180\n20,160\n");
    assert!(number(&eval(&sandbox, "--real a.csv --fake b.csv"), "fid") < 1e-6);
}

#[test]
fn every_offline_network_ranks_a_near_set_above_a_far_one_and_scores_every_image() {
    let sandbox = Sandbox::default();
    for (folder, level) in [("real", 60.0), ("near", 60.0), ("far", 110.0)] {
        write_images(&sandbox, folder, if folder == "near" { 150 } else { 40 }, level);
    }
    for features in ["", "--features random", "--features pixels"] {
        let [near, far] = ["near", "far"].map(|fake| eval(&sandbox, &format!("--real real --fake {fake} {features}")));
        assert!(2.0 * number(&near, "fid") < number(&far, "fid"), "{near}{far}");
        assert_eq!(near["protocol"]["samples"], 300);
        assert_eq!(near["protocol"]["comparable_with_papers"], false);
        assert_eq!(near["is"].as_f64().is_some_and(|score| score > 1.8), features.is_empty());
    }
    let class_match =
        |fake| number(&eval(&sandbox, &format!("--real real --fake {fake} --metrics class-match")), "class_match");
    assert_eq!(class_match("near"), 1.0);
    write_images(&sandbox, "light", 10, 160.0);
    assert_eq!(class_match("light"), 0.5);
}

#[test]
fn bad_input_is_refused_with_the_reason() {
    let sandbox = Sandbox::default();
    write_vectors(&sandbox, "a.npy", [20, 4], 0.0);
    write_vectors(&sandbox, "wide.npy", [20, 5], 0.0);
    write_vectors(&sandbox, "one.npy", [1, 4], 0.0);
    write_images(&sandbox, "images", 5, 60.0);
    for (arguments, reason) in [
        ("--real a.npy --fake wide.npy", "vectors of 5"),
        ("--real a.npy --fake one.npy", "at least 2"),
        ("--real a.npy --fake a.npy --metrics fid,kidd", "did you mean `kid`?"),
        ("--real a.npy --fake a.npy --set train.steps=1", "under `eval.`"),
        ("--real images --fake images --features inception-2015", "needs a path"),
        ("--real images --fake images --features inception-2015 --weights a.npy", "cannot read"),
        ("--real images --fake images --features pixels --metrics is", "classifies"),
        ("images", "not a run's folder"),
    ] {
        sandbox.run(&format!("eval {arguments}")).fails(2, &[reason]);
    }
}

#[test]
fn every_column_of_a_table_counts_alike() {
    let sandbox = Sandbox::default();
    for (seed, name, varies) in [(0, "real", 1.0), (1, "good", 1.0), (1, "ruined", 0.0)] {
        let draws = numbers(&stream(seed, "clients", Device::Cpu).normal(&[1000, 3]));
        let row = |it: &[f64]| format!("{},{},{}\n", 5e4 + 2e4 * it[0], varies * (45.0 + 12.0 * it[1]), varies * it[2]);
        sandbox
            .write(&format!("{name}.csv"), format!("income,age,rate\n{}", String::from_iter(draws.chunks(3).map(row))));
    }
    let [good, ruined] = ["good", "ruined"]
        .map(|name| eval(&sandbox, &format!("--real real.csv --fake {name}.csv --metrics swd,recall")));
    assert!(number(&ruined, "swd") > 10.0 * number(&good, "swd") && number(&ruined, "recall") < 0.05, "{good}{ruined}");
}

#[test]
fn memory_does_not_grow_with_the_number_of_pairs() {
    let sandbox = Sandbox::default();
    let peak_mib = |count: i64| {
        write_vectors(&sandbox, "a.npy", [count, 4], 0.0);
        let report = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); \
                      print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)";
        let mut command = ganzoo_tests::python();
        command
            .args(["-c", report])
            .arg(ganzoo_tests::binary())
            .current_dir(sandbox.path(""))
            .env("OMP_NUM_THREADS", "1");
        command.args("eval --real a.npy --fake a.npy --metrics fid,kid,is,recall".split(' '));
        ganzoo_tests::Outcome::of(&mut command).ok().trim().parse::<i64>().unwrap()
    };
    // One matrix of all pairs of 12,000 samples would take 550 MiB as f32.
    assert!(peak_mib(12_000) - peak_mib(1500) < 250);
}
