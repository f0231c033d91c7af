use std::fs;

use ganzoo_tests::Sandbox;

use crate::BRIEF;
use crate::save_image;

#[test]
fn a_few_photos_of_mixed_sizes_train_from_the_spec_alone() {
    let sandbox = Sandbox::with_spec("data: {type: images, path: photos}\ntrain: {steps: 1}\neval: {metrics: []}");
    for index in 0..10 {
        save_image(&sandbox, &format!("photos/IMG_{index}.JPG"), [10 + index, 40 - index], index);
    }
    let outcome = sandbox.run("train spec.yaml --out run");
    assert!(outcome.stderr.contains("10 images were cropped at the centre and scaled to 15 × 15"), "{outcome:?}");
    outcome.ok();
    assert_eq!(sandbox.json("run/summary.json")["data"], "10 colour images of 15 × 15");

    let whole = fs::read(sandbox.path("photos/IMG_3.JPG")).unwrap();
    sandbox.write("photos/IMG_3.JPG", &whole[..whole.len() - 20]);
    sandbox.run("train spec.yaml --out other").fails(2, &["IMG_3.JPG", "cut short"]);
    assert!(!sandbox.path("other/checkpoints").exists());
}

#[test]
fn a_spreadsheets_table_trains_like_a_clean_one_and_keeps_its_constant() {
    let sandbox = Sandbox::with_spec(&format!("data: {{type: table, path: table.csv}}\n{BRIEF}"));
    let tables = [
        ("clean", "size,rate\n1.5,0.1\n2000.25,0.1\n-3,0.1\n"),
        ("saved", "\u{feff}Results;\r\n;\r\nsize;rate\r\n1,5;0,1\r\n2.000,25;0,1\r\n-3;0,1\r\n;\r\n"),
    ];
    for (name, table) in tables {
        sandbox.write("table.csv", table);
        sandbox.run(&format!("train spec.yaml --out {name}")).ok();
        sandbox.run(&format!("sample {name} -n 5 --out {name}.csv")).ok();
    }
    let samples = sandbox.read("saved.csv");
    assert_eq!(samples, sandbox.read("clean.csv"));
    assert!(
        samples.starts_with("size,rate\n") && samples.lines().skip(1).all(|row| row.ends_with(",0.1")),
        "{samples}"
    );

    sandbox.write("table.csv", "size,rate\n1,2\n3,\n");
    sandbox.run("train spec.yaml --out gap").fails(2, &["table.csv", "line 3, column 2 (`rate`)"]);
}
