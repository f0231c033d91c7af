//! Specs and archives that do not fit in memory.

use ganzoo_core::tch::{Device, Kind};
use ganzoo_engine::memory::control_group_limit;
use ganzoo_tests::{Outcome, Sandbox, binary, python};

/// A folder with `images-SIDE.npy` for a few sides.
fn with_images() -> Sandbox {
    let sandbox = Sandbox::default();
    for side in [32, 64, 256] {
        let pixels = ganzoo_core::random::stream(0, "images", Device::Cpu).uniform(&[4, side, side, 3]) * 255.0;
        ganzoo_data::write_npy(&sandbox.path(&format!("images-{side}.npy")), &pixels.to_kind(Kind::Uint8)).unwrap();
    }
    sandbox
}

#[test]
fn a_spec_that_cannot_fit_is_refused_with_what_it_needs() {
    let sandbox = with_images();
    for spec in [
        "data: {type: npy, path: images-256.npy}\ntrain: {batch: 65536}",
        "data: ring\ncritic: {hidden: [4096, 64]}\ntrain: {batch: 4096}\nchains: {generator: 100, critic: 10}",
        "data: {type: npy, path: images-64.npy}\ncritic: resnet\ntrain: {batch: 65536}\nchains: {generator: 50}",
    ] {
        sandbox.write("spec.yaml", format!("{spec}\ndevice: cpu\neval: {{metrics: []}}"));
        for command in
            ["check spec.yaml", "train spec.yaml --out run", "compare spec.yaml --set compare.seeds=1 --out run"]
        {
            sandbox.run(command).fails(2, &["needs about", "GiB of memory", "train.batch"]);
            assert!(!sandbox.path("run").exists());
        }
    }
}

#[test]
fn a_jobs_limit_counts_and_a_comparison_runs_what_fits() {
    let sandbox = Sandbox::with_spec(
        "data: ring\ncritic: {hidden: [256, 256]}\ntrain: {steps: 1, batch: 30000}\neval: {metrics: []}\ndevice: cpu",
    );
    let within = |variables: &[(&str, &str)], command: &str| {
        Outcome::of(sandbox.command(command).envs(variables.iter().copied()))
    };
    within(&[("SLURM_MEM_PER_NODE", "400")], "check spec.yaml").fails(2, &["this Slurm job"]);
    within(&[("SLURM_MEM_PER_CPU", "200"), ("SLURM_CPUS_ON_NODE", "2")], "check spec.yaml")
        .fails(2, &["this Slurm job"]);
    Outcome::of(&mut sandbox.shell("ulimit -d 800000; exec \"$0\" check spec.yaml")).fails(2, &["ulimit -d"]);
    let outcome = within(&[("SLURM_MEM_PER_NODE", "900")], "compare spec.yaml --set compare.seeds=2 --jobs 2");
    assert!(outcome.stderr.contains("memory holds 1 of 2") && outcome.stderr.contains("1 at a time"), "{outcome:?}");
    outcome.ok();
}

#[test]
fn a_containers_limit_is_the_least_of_its_groups() {
    let root = Sandbox::default();
    for (file, text) in
        [("job/memory.max", "5000\n"), ("job/step/memory.max", "max\n"), ("memory/memory.limit_in_bytes", "700\n")]
    {
        root.write(&format!("sys/fs/cgroup/{file}"), text);
    }
    for (groups, limit) in
        [("0::/job/step\n", Some(5000)), ("5:cpu:/a\n4:memory:/docker/a\n", Some(700)), ("0::/\n", None)]
    {
        root.write("proc/self/cgroup", groups);
        assert_eq!(control_group_limit(&root.path("")), limit, "{groups}");
    }
}

#[test]
fn the_estimate_is_within_a_factor_of_one_and_a_half() {
    let sandbox = with_images();
    let peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr); \
                print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)";
    for spec in [
        "data: ring\nobjective: hinge\ncritic: {hidden: [200, 200]}\ntrain: {batch: 3000}\nchains: {generator: 12, critic: 5}",
        "data: {type: npy, path: images-64.npy}\ngenerator: {width: 12}\ncritic: {width: 12}\ntrain: {batch: 900}",
    ] {
        sandbox.write("spec.yaml", format!("{spec}\ndevice: cpu\neval: {{metrics: []}}"));
        let said = sandbox.run("check spec.yaml").stderr;
        let mut words = said.split("needs about ").nth(1).unwrap().split(' ');
        let estimate =
            words.next().unwrap().parse::<f64>().unwrap() * if words.next() == Some("GiB") { 1024.0 } else { 1.0 };
        let mut command = python();
        command.args(["-c", peak]).arg(binary()).args(["train", "spec.yaml", "--set", "train.steps=1"]);
        let measured: f64 = Outcome::of(command.current_dir(sandbox.path(""))).ok().trim().parse().unwrap();
        assert!(measured > 900.0 && (estimate / measured).ln().abs() < 1.5_f64.ln(), "{estimate} for {measured} MiB");
    }
}

#[test]
fn an_archive_that_unpacks_past_the_limit_is_refused_under_a_memory_cap() {
    let sandbox = Sandbox::default();
    let bombs = "import zipfile
for name, inner in [('a.zip', 'a.png'), ('a.npz', 'a.npy')]:
    with zipfile.ZipFile(name, 'w', zipfile.ZIP_DEFLATED) as archive, archive.open(inner, 'w') as file:
        for _ in range(300): file.write(bytes(1 << 20))";
    Outcome::of(python().args(["-c", bombs]).current_dir(sandbox.path(""))).ok();
    for data in ["{type: images, path: a.zip}", "{type: npy, path: a.npz}"] {
        sandbox.write("spec.yaml", format!("data: {data}"));
        Outcome::of(&mut sandbox.shell("ulimit -d 800000; exec \"$0\" train spec.yaml"))
            .fails(2, &["unpacks to 300 MiB", "256 MiB"]);
        assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3);
    }
}

#[test]
fn running_out_of_memory_shows_frames_only_on_request() {
    let sandbox = crate::outputs::table_run();
    let sample = |backtrace: &str| {
        let mut shell = sandbox.shell("ulimit -d 900000; exec \"$0\" sample run -n 90000000 --out a.npy");
        Outcome::of(shell.env("RUST_BACKTRACE", backtrace)).fails(1, &["memory"])
    };
    assert!(sample("0").starts_with("error: out of memory") && sample("0").lines().count() == 1);
    assert!(sample("1").contains("frame #"));
}
