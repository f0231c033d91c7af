use std::fs;
use std::process::Stdio;

use ganzoo_tests::Sandbox;

use crate::eval;
use crate::eval_command;
use crate::number;
use crate::write_images;

const SETS: &str = "--real real --fake fake --metrics fid,recall";
const TRAINING: &str = "Training the classifier";

fn two_folders() -> Sandbox {
    let sandbox = Sandbox::default();
    write_images(&sandbox, "real", 20, 60.0);
    write_images(&sandbox, "fake", 20, 90.0);
    sandbox
}

#[test]
fn images_changed_under_the_same_names_are_scored_afresh() {
    let (sandbox, arguments) = (two_folders(), format!("{SETS} --features random"));
    let before = eval(&sandbox, &arguments);
    write_images(&sandbox, "real", 20, 90.0);
    let after = eval(&sandbox, &arguments);
    assert!(number(&after, "fid") < number(&before, "fid") / 2.0);
    assert_ne!(before["protocol"], after["protocol"]);

    fs::remove_dir_all(sandbox.path(".cache")).unwrap();
    assert_eq!(eval(&sandbox, &arguments), after);
}

#[test]
fn processes_that_start_together_train_the_classifier_once() {
    let sandbox = two_folders();
    let start = || eval_command(&sandbox, SETS).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let outputs = [start(), start(), start()].map(|child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success() && output.stdout == outputs[0].stdout));
    assert_eq!(outputs.iter().filter(|output| String::from_utf8_lossy(&output.stderr).contains(TRAINING)).count(), 1);
}

#[test]
fn a_damaged_cache_is_made_again_with_the_same_result() {
    let sandbox = two_folders();
    let first = eval(&sandbox, SETS);
    let files = fs::read_dir(sandbox.path(".cache/scoring")).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "safetensors")) {
        let mut bytes = fs::read(&file).unwrap();
        *bytes.last_mut().unwrap() ^= 0x40;
        fs::write(file, bytes).unwrap();
    }
    assert_eq!(eval(&sandbox, SETS), first);
}
