//! What `--out` may write, and what it writes.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_tests::{Outcome, Sandbox};
use image::{GrayImage, Luma};

const TINY: &str = "generator: {type: mlp, hidden: [8]}\ncritic: {type: mlp, hidden: [8]}\ntrain: {steps: 4, batch: 8}\neval: {metrics: [], every: 100%}\n";

/// A conditional run on a table with timestamps, a column that looks like a formula and signed classes.
pub fn table_run() -> Sandbox {
    let sandbox = Sandbox::with_spec(&format!(
        "{TINY}data: {{type: table, path: data/t.csv, label: kind}}\nlabels: {{conditional: true}}"
    ));
    let rows = (0..60).map(|row| format!("{},{}.5,{}\n", 1_700_000_000 + row * 3, row % 7, row % 3 - 1));
    sandbox.write("data/t.csv", format!("time,-dT,kind\n{}", String::from_iter(rows)));
    sandbox.run("train spec.yaml --out run").ok();
    sandbox
}

/// A classifier of the images in the working folder itself, which has a training and a test split.
fn image_run() -> Sandbox {
    let sandbox = Sandbox::with_spec(&format!("{TINY}data: {{type: images, path: .}}\nlabels: {{}}"));
    for (folder, level) in ["train/a", "train/b", "test/a", "test/b", "val/a"].into_iter().zip(0..) {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
        GrayImage::from_pixel(32, 32, Luma([50 * level])).save(sandbox.path(&format!("{folder}/0.png"))).unwrap();
    }
    sandbox.run("train spec.yaml").ok();
    sandbox
}

#[test]
fn nothing_overwrites_data_an_input_or_a_run_by_any_path() {
    let sandbox = table_run();
    sandbox.run("train spec.yaml --out other").ok();
    sandbox.write("new.csv", sandbox.read("data/t.csv"));
    symlink(sandbox.path("data"), sandbox.path("link")).unwrap();
    fs::hard_link(sandbox.path("data/t.csv"), sandbox.path("twin.csv")).unwrap();
    ganzoo_data::write_npy(&sandbox.path("z.npy"), &Tensor::ones([2, 4], (Kind::Float, ganzoo_core::tch::Device::Cpu)))
        .unwrap();
    for (command, out) in [
        ("sample run", "data/t.csv"),
        ("sample run", "link/t.csv"),
        ("sample run", "twin.csv"),
        ("sample run", "run/../data/./t.csv"),
        ("sample run --latents z.npy", "z.npy"),
        ("sample run", "run/samples/real.png"),
        ("predict run new.csv", "./new.csv"),
        ("predict run new.csv", "data/t.csv"),
        ("predict run new.csv", "run/spec.yaml"),
        ("export run", "run/checkpoints/step-00000004.safetensors"),
        ("export run", "other/checkpoints/step-00000004.safetensors"),
    ] {
        let before = fs::read(sandbox.path(out)).unwrap();
        sandbox.run(&format!("{command} --out {out}")).fails(2, &[out, "choose another --out"]);
        assert!(fs::read(sandbox.path(out)).unwrap() == before, "{out}");
    }
    for out in ["data/fakes.csv", "data/fakes.csv", "run/fakes.csv", "run/fakes.csv", "new/folder/fakes.csv"] {
        sandbox.run(&format!("sample run --out {out}")).ok();
    }
}

#[test]
fn a_runs_pictures_never_become_its_data() {
    let sandbox = image_run();
    for out in ["grid.png", "fakes/", "train/a/0.png"] {
        sandbox.run(&format!("sample runs/spec --out {out}")).fails(2, &["would be read with it"]);
    }
    sandbox.run("sample runs/spec --out runs/spec/fakes/").ok();
    sandbox.run("compare spec.yaml --set compare.seeds=1 --out train/out").ok();
    sandbox.run("train spec.yaml --out train/a/second").ok();
    sandbox.run("train spec.yaml --out third").ok();
    assert_eq!(
        sandbox.json("third/summary.json")["fingerprint"],
        sandbox.json("runs/spec/summary.json")["fingerprint"]
    );
}

#[test]
fn predict_classifies_every_image_of_every_split() {
    let sandbox = image_run();
    sandbox.run("predict runs/spec . --out classes.csv").ok();
    let table = sandbox.read("classes.csv");
    let files: Vec<&str> = table.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect();
    assert_eq!(files, ["test/a/0.png", "test/b/0.png", "train/a/0.png", "train/b/0.png", "val/a/0.png"]);
}

#[test]
fn a_full_disk_fails_every_kind_of_output_and_leaves_no_part() {
    let (images, table) = (image_run(), table_run());
    for (sandbox, command, out) in [
        (&images, "sample runs/spec -n 50", "runs/spec/new/"),
        (&images, "sample runs/spec", "runs/spec/new/a.npy"),
        (&images, "export runs/spec", "runs/spec/new/a.safetensors"),
        (&table, "sample run -n 1000", "run/new/a.csv"),
        (&table, "predict run data/t.csv", "run/new/a.csv"),
    ] {
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {command} --out {out}");
        Outcome::of(&mut sandbox.shell(&script)).fails(1, &["cannot write"]);
        assert_eq!(fs::read_dir(sandbox.path(out.rsplit_once('/').unwrap().0)).unwrap().count(), 0, "{out}");
    }
    Outcome::of(&mut table.shell("exec \"$0\" check spec.yaml > /dev/full")).fails(1, &["No space left"]);
}

#[test]
fn a_sampled_table_has_its_classes_and_its_digits_and_is_read_back() {
    let sandbox = table_run();
    sandbox.run("sample run -n 500 --out a.csv").ok();
    sandbox.run("sample run -n 500 --out a.npy").ok();
    let table = sandbox.read("a.csv");
    let column =
        |at: usize| table.lines().skip(1).map(|line| line.split(',').nth(at).unwrap()).collect::<BTreeSet<_>>();
    assert!(table.starts_with("time,'-dT,kind\n") && column(2) == ["-1", "0", "1"].into(), "{table:.200}");
    let times = numbers(&ganzoo_data::open(&sandbox.path("a.npy"), None).unwrap().train.samples.select(1, 0));
    assert_eq!(times.iter().map(|time| time.to_bits()).collect::<BTreeSet<_>>().len(), column(0).len());

    sandbox.run("export run --out a.pt").ok();
    let inputs = [Tensor::from_slice(&[0.5_f32; 4]).view([1, 4]), Tensor::from_slice(&[0_i64])];
    assert_eq!(
        ganzoo_core::tch::CModule::load(sandbox.path("a.pt")).unwrap().forward_ts(&inputs).unwrap().kind(),
        Kind::Double
    );

    sandbox.run("predict run a.csv --out classes.csv").ok();
    let again = sandbox.run("check spec.yaml --set data.path=a.csv").stderr;
    assert!(again.contains("columns: time, -dT") && again.contains("3 classes"), "{again}");
    sandbox.run("sample run --class=-1 --out b.csv").ok();
    assert!(sandbox.read("b.csv").lines().skip(1).all(|line| line.ends_with(",-1")));
}

#[test]
fn a_path_of_latents_through_a_posterior_is_smooth() {
    let sandbox = Sandbox::with_spec(
        "data: ring\ngenerator: {hidden: [32, 32, 32]}\nsampler: sghmc\nlabels: {conditional: true}\n\
         train: {steps: 40}\neval: {metrics: []}",
    );
    sandbox.run("train spec.yaml --out run").ok();
    let random = ganzoo_core::random::stream(0, "path", ganzoo_core::tch::Device::Cpu);
    let (ends, along) =
        (random.normal(&[2, 4]), Tensor::from_slice(&Vec::from_iter((0..32).map(|at| at as f32 / 31.0))).view([-1, 1]));
    let (angles, independent) = (&along * 6.0, random.normal(&[32, 4]));
    let paths =
        [ends.get(0).lerp_tensor(&ends.get(1), &along), angles.cos() * ends.get(0) + angles.sin() * ends.get(1)];
    for (latents, is_path) in paths.iter().map(|path| (path, true)).chain([(&independent, false)]) {
        ganzoo_data::write_npy(&sandbox.path("z.npy"), latents).unwrap();
        let outcome = sandbox.run("sample run --latents z.npy --out a.npy");
        assert_eq!(outcome.stderr.contains("form a path"), is_path);
        let frames = ganzoo_data::open(&sandbox.path("a.npy"), None).unwrap().train.samples;
        let steps = (frames.slice(0, 1, None, 1) - frames.slice(0, 0, -1, 1)).abs().amax(1, false);
        assert_eq!(steps.max().double_value(&[]) < 0.1, is_path, "{steps:?}");
    }
}
