//! Which device a command takes.

use ganzoo_tests::{Outcome, Sandbox};

use crate::stand_in::{Counts, IMAGES, counted, ganzoo, with_images};

const SMALL: &str = "{data: ring, train: {steps: 2}, eval: {metrics: []}}";

fn device_of(sandbox: &Sandbox, run: &str) -> String {
    sandbox.json(&format!("{run}/summary.json"))["device"].as_str().unwrap().into()
}

#[test]
fn auto_keeps_a_small_model_on_the_cpu_unless_it_has_graphs() {
    let sandbox = Sandbox::with_spec(SMALL);
    let cases = [
        ("seed=0", "cpu"),
        ("speed.graphs=true", "cuda:0"),
        ("train.batch=4096", "cuda:0"),
        ("device=cuda:1", "cuda:1"),
    ];
    for (run, (setting, device)) in cases.into_iter().enumerate() {
        let counts = counted(&sandbox, &format!("train spec.yaml --out {run} --set {setting}"));
        assert_eq!(device_of(&sandbox, &run.to_string()), device);
        assert!(counts.processes.keys().all(|used| used == device), "{counts:?}");
    }
    Outcome::of(&mut ganzoo(&sandbox, "train spec.yaml --set device=cuda:2")).fails(2, &["GPUs here are 0 to 1"]);
}

#[test]
fn a_gpu_that_runs_no_kernel_is_passed_over() {
    let sandbox = with_images(IMAGES);
    let run =
        |too_old: &str, arguments: &str| Outcome::of(ganzoo(&sandbox, arguments).env("STAND_IN_TOO_OLD", too_old));
    for (too_old, device) in [("0", "cuda:1"), ("0,1", "cpu")] {
        run(too_old, &format!("train spec.yaml --out {device}"))
            .fails(0, &["cuda:0 cannot run a kernel", "no kernel image"]);
        assert_eq!(device_of(&sandbox, device), device);
    }
    run("0,1", "train spec.yaml --set device=cuda").fails(2, &["cuda:1 cannot run a kernel"]);
    run("0,1", "sample cuda:1 --out old.png").ok();
    run("0", "compare spec.yaml --out many --set compare.seeds=2").ok();
    assert!((0..2).all(|seed| device_of(&sandbox, &format!("many/runs/base/seed-{seed}")) == "cuda:1"));
    run("0", "doctor").fails(1, &["do not work: cuda:0\n"]);
}

#[test]
fn a_run_is_used_on_the_device_that_is_named() {
    let sandbox = with_images(IMAGES);
    counted(&sandbox, "train spec.yaml --out run");
    for command in ["sample run --out x.png", "export run --out x.pt", "eval run --features random --metrics fid -n 20"]
    {
        assert_eq!(counted(&sandbox, &format!("{command} --device cpu")).of("launch"), 0, "{command}");
        assert_eq!(
            Vec::from_iter(counted(&sandbox, &format!("{command} --device cuda:1")).processes.keys()),
            ["cuda:1"]
        );
    }
}

#[test]
fn data_that_would_crowd_the_device_stays_on_the_host() {
    let sandbox = Sandbox::with_spec(SMALL);
    let arguments = "train spec.yaml --set device=cuda --set data.count=1000000";
    Outcome::of(ganzoo(&sandbox, arguments).env("STAND_IN_MIB", "7")).ok();
    assert!(Counts::take(&sandbox).of("prefetch") > 0);
}
