use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use ganzoo_tests::{Outcome, Sandbox, binary};
use walkdir::WalkDir;

use crate::BRIEF;
use crate::save_image;

/// Fills `photos` with `count` names for two images.
fn folder_of(count: usize, side: u32) -> Sandbox {
    let sandbox = Sandbox::with_spec(&format!("data: {{type: images, path: photos}}\n{BRIEF}"));
    (0..2).for_each(|index| save_image(&sandbox, &format!("photos/{index}.ppm"), [side; 2], index));
    let photo = |index: usize| sandbox.path(&format!("photos/{index}.ppm"));
    (2..count).for_each(|index| fs::hard_link(photo(index % 2), photo(index)).unwrap());
    sandbox
}

fn cached(sandbox: &Sandbox) -> PathBuf {
    let entries = WalkDir::new(sandbox.path(".cache/pixels")).min_depth(2).into_iter().map(Result::unwrap);
    let files: Vec<_> = entries.filter(|entry| entry.file_name() != "lock").collect();
    assert_eq!(files.len(), 1, "{files:?}");
    files[0].path().into()
}

#[test]
fn a_folder_is_decoded_once_and_again_when_a_file_changes() {
    let sandbox = folder_of(1001, 8);
    let train = |run: &str| {
        sandbox.run(&format!("train spec.yaml --out {run}")).ok();
        let summary = sandbox.json(&format!("{run}/summary.json"));
        assert_eq!(summary["data"], "1001 colour images of 8 × 8");
        (summary["fingerprint"].clone(), fs::metadata(cached(&sandbox)).unwrap().ino())
    };
    let first = train("first");
    assert_eq!(train("again"), first);

    File::options().write(true).open(cached(&sandbox)).unwrap().set_len(5000).unwrap();
    assert_eq!(train("mended").0, first.0);

    // The same name, length and modification time, as `cp -p` can leave.
    let modified = fs::metadata(sandbox.path("photos/0.ppm")).unwrap().modified().unwrap();
    save_image(&sandbox, "photos/0.ppm", [8; 2], 9);
    File::open(sandbox.path("photos/0.ppm")).unwrap().set_modified(modified).unwrap();
    assert_ne!(train("changed").0, first.0);

    sandbox.write("photos/extra.png", "damaged");
    let message = sandbox.run("train spec.yaml --out damaged").fails(2, &["extra.png"]);
    assert!(!message.contains("cannot write"), "{message}");
}

#[test]
#[ignore = "writes 1.8 GB"]
fn ten_times_the_bytes_of_cifar_train_under_a_memory_cap() {
    let sandbox = folder_of(9375, 256);
    let mut capped = Command::new("prlimit");
    capped.arg(format!("--data={}", 768 << 20)).arg(binary()).args(["train", "spec.yaml", "--set", "train.batch=8"]);
    // Each thread's stack counts against the cap.
    capped.envs([("RAYON_NUM_THREADS", "2"), ("OMP_NUM_THREADS", "1")]);
    Outcome::of(capped.current_dir(sandbox.path("")).env("GANZOO_CACHE", sandbox.path(".cache"))).ok();
    assert!(fs::metadata(cached(&sandbox)).unwrap().len() >= 10 * 60_000 * 32 * 32 * 3);
}
