use std::fs;

use ganzoo_tests::{Outcome, Sandbox, root};

const WIRING: [&str; 2] = ["zoo/Cargo.toml", "zoo/src/lib.rs"];

/// The parts of a checkout that `new` reads.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::default();
    for file in WIRING.into_iter().chain(["Cargo.lock"]) {
        sandbox.write(file, fs::read(root().join(file)).unwrap());
    }
    sandbox.write("objectives/mine/notes.txt", "mine");
    sandbox
}

fn added_lines(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let before = fs::read_to_string(root().join(file)).unwrap();
    sandbox.read(file).lines().filter(|line| !before.lines().any(|old| old == *line)).map(String::from).collect()
}

#[test]
fn it_writes_the_crate_and_one_line_in_each_list_from_any_subfolder() {
    let sandbox = checkout();
    Outcome::of(sandbox.command("new objective zz-trial2").current_dir(sandbox.path("zoo/src"))).ok();
    assert_eq!(added_lines(&sandbox, WIRING[0]), [r#"ganzoo-zz-trial2 = { path = "../objectives/zz-trial2" }"#]);
    assert_eq!(added_lines(&sandbox, WIRING[1]), ["use ganzoo_zz_trial2 as _;"]);
    let file = |name: &str| sandbox.read(&format!("objectives/zz-trial2/{name}"));
    assert!(file("src/lib.rs").contains(r#"pub struct ZzTrial2Spec: Objective("zz-trial2")"#));
    assert!(file("Cargo.toml").contains(r#"name = "ganzoo-zz-trial2""#));
    assert!(file("tests/zz-trial2.rs").starts_with("use ganzoo_zz_trial2 as _;"));
    assert!(file("src/defaults.yaml").starts_with('#'));

    sandbox.write("objectives/zz-trial2/src/lib.rs", "edited");
    sandbox.run("new objective zz-trial2").fails(2, &["already exists"]);
    assert_eq!(file("src/lib.rs"), "edited");
}

#[test]
fn a_bad_or_taken_name_changes_nothing() {
    let (sandbox, long) = (checkout(), "a".repeat(41));
    let bad = ["../x", "a/b", "Soft", "soft_margin", "2d", "a--b", "a-", "", "é", "a\"b", "a b", "null", &long];
    let taken = [("fisher", "is taken"), ("adam", "is taken"), ("core", "is taken"), ("mine", "already exists")];
    for (name, reason) in bad.map(|name| (name, "cannot name a plugin")).into_iter().chain(taken) {
        Outcome::of(sandbox.command("new objective").arg(name)).fails(2, &[reason]);
    }
    assert!(WIRING.iter().all(|file| added_lines(&sandbox, file).is_empty()));
    assert_eq!(fs::read_dir(sandbox.path("objectives")).unwrap().count(), 1);
    Sandbox::default().run("new objective fine").fails(2, &["not in a ganzoo checkout"]);
}

#[test]
fn every_kind_has_a_scaffold() {
    let sandbox = checkout();
    for kind in ganzoo_core::registry::Kind::ALL {
        let folder = sandbox.run(&format!("new {0} my-{0}", kind.name())).ok();
        let source = fs::read_to_string(format!("{}/src/lib.rs", folder.trim())).unwrap();
        assert!(
            source.contains(&format!(r#"{kind:?}("my-{}")"#, kind.name())) && !source.contains("emplate"),
            "{source}"
        );
    }
}

#[test]
fn the_lock_file_has_the_new_crate() {
    let sandbox = Sandbox::default();
    let copy = format!("cd {:?} && git ls-files -z | xargs -0 cp --parents -t \"$OLDPWD\"", root());
    Outcome::of(&mut sandbox.shell(&copy)).ok();
    for (kind, name) in [("objective", "zz-first"), ("metric", "zz-second")] {
        sandbox.run(&format!("new {kind} {name}")).ok();
        let tree = Outcome::of(&mut sandbox.shell("cargo tree --locked --offline --depth 1 -p ganzoo")).ok();
        assert!(tree.contains(&format!("ganzoo-{name}")), "{tree}");
    }
}
