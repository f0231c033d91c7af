use ganzoo_core::anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::serde_json::{Value, json};
use ganzoo_core::units::numbers;
use proptest::prelude::*;

use crate::Scratch;
use crate::assert_noted;
use crate::assert_refused;
use crate::labels;
use crate::load;

fn read_with(text: impl AsRef<[u8]>, mut options: Value) -> Result<Dataset> {
    let folder = Scratch::new();
    (options["type"], options["path"]) = (json!("table"), json!(folder.write("table.csv", text)));
    load(options)
}

fn read(text: impl AsRef<[u8]>) -> Result<Dataset> {
    read_with(text, json!({}))
}

const VALUES: [f64; 4] = [1.5, -2.0, 1234.25, 0.001];

#[test]
fn tables_as_people_save_them_read_like_the_clean_one() {
    let clean = "x,y\n1.5,-2\n1234.25,0.001\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        clean,
        "\u{feff}x,y\r\n1.5,-2\r\n1234.25,1E-3",
        "x,y\r1.5,-2\r1234.25,.001\r",
        "x;y\n1,5;-2\n1234,25;0,001\n",
        "sep=;\nx;y\n1,5;−2\n1.234,25;1,00E-03\n",
        "x\ty\n1,5\t-2\n1\u{a0}234,25\t0,001\n",
        "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"1234,25\",\"0,001\"\n",
        "x, y\n+1.5, -2\n\"1,234.25\", 0.001\n",
        "x | y\n1.5 | -2\n1234.25 | 0.001\n",
        "Survey 2024,,\n,,\nx,y,\n1.5,-2,\n,,\n\n1234.25,0.001,\n,,\n",
        ",x,y\n0,1.5,-2\n1,1234.25,0.001\n",
        ",,\n,x,y\n,1.5,-2\n,1234.25,0.001\n",
        "# made by a script\n# x y\n1.5e+00   -2\n  1234.25 0.001\n",
        "# x,y\n1.5,-2\n1234.25,0.001\n",
        "x,y\n1.5,-2\nx,y\n1234.25,0.001\n",
    ];
    for text in saved.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let shown = String::from_utf8_lossy(text);
        let data = read(text).unwrap_or_else(|error| panic!("{shown}: {error:#}"));
        assert_eq!(numbers(&data.train.samples), VALUES, "{shown}");
        assert_eq!(data.columns, ["x", "y"], "{shown}");
    }
}

#[test]
fn a_table_with_no_header_keeps_its_first_row() {
    let data = read("1.5,-2\n1234.25,0.001\n").unwrap();
    assert_eq!((numbers(&data.train.samples), data.columns.join(" ")), (VALUES.into(), "x1 x2".into()));
    assert_noted(&data, "no header");

    let data = read_with("1,2,cat\n3,4,dog\n", json!({"label": "x3"})).unwrap();
    assert_eq!((data.train.count(), labels(&data.train)), (2, vec![0, 1]));
    assert_eq!(read("0,1\n1,0\n1,1\n").unwrap().train.count(), 3);
    assert_eq!(numbers(&read("0,1\n1.5,-2\n1234.25,0.001\n").unwrap().train.samples), VALUES);
    assert_eq!(numbers(&read("x\n1.5\n-2\n").unwrap().train.samples), VALUES[..2]);
}

#[test]
fn the_spec_chooses_columns_and_a_label() {
    let text = "id,Width,when,kind,height\na,1,1 May 2024,10,2\nb,3,2 May 2024,,4\nc,5,3 May 2024,9,6\nd,7,,-1,8\n";
    let data = read_with(text, json!({"columns": ["height", "width"], "label": "kind"})).unwrap();
    assert_eq!(numbers(&data.train.samples), [2.0, 1.0, 4.0, 3.0, 6.0, 5.0, 8.0, 7.0]);
    assert_eq!((labels(&data.train), data.classes.join(" ")), (vec![1, -1, 0, -1], "9 10".into()));
    assert_refused(read_with(text, json!({"columns": ["heigth"]})), &["data.columns", "did you mean `height`"]);

    let folder = Scratch::new();
    let reopened = ganzoo_data::open_for(&folder.write("new.csv", text), &data.info().unwrap()).unwrap();
    assert!(reopened.train.samples.equal(&data.train.samples));
}

#[test]
fn classes_that_look_alike_are_pointed_out() {
    let data = read_with("x,kind\n1,cat\n2,Cat.\n3,caf\u{e9}\n4,cafe\u{301}\n", json!({"label": "kind"})).unwrap();
    assert_eq!(labels(&data.train), [1, 2, 0, 0]);
    assert_noted(&data, "separate classes: cat and Cat.");
}

#[test]
fn a_bad_cell_is_named_by_line_and_column() {
    for (text, words) in [
        ("x,y\n1,2\n3,\n5,6\n", ["line 3, column 2 (`y`)", "empty"]),
        ("x,y\r\n\r\n1,2\r\n\r\n,4\r\n", ["line 5, column 1 (`x`)", "empty"]),
        ("x,y\nNA,NA\n1,2\n", ["line 2, column 1", "missing value"]),
        ("x,y\n1,2\n3,inf\n5,6", ["line 3, column 2", "`inf` is not a number"]),
        ("x,name\n1,a\n2,b\n", ["line 2, column 2 (`name`)", "data.label"]),
        ("x,y\nm,kg\n1,2\n3,4\n", ["line 2, column 1", "`m`"]),
        ("x,y\n1,2\n3,4,5\n6,7\n", ["line 3 has 3 cells", "has 2"]),
        ("x;y\n1,5;2\n2.5;3\n", ["line 3, column 1", "another decimal mark"]),
        ("x,y\n", ["table.csv", "no numbers"]),
        ("", ["table.csv", "no rows"]),
        ("PK\u{3}\u{4}\0\0", ["table.csv", "not a text file"]),
    ] {
        assert_refused(read(text), &words);
    }
}

#[test]
fn an_ambiguous_table_is_refused_until_the_spec_decides() {
    for (text, key, value, expected) in [
        ("x;y\n1,234;5\n6;7\n", "decimal", json!("comma"), &[1.234, 5.0, 6.0, 7.0][..]),
        ("x;y\n1.234;5\n6;7\n", "decimal", json!("comma"), &[1234.0, 5.0, 6.0, 7.0]),
        ("x\n1,5\n2,25\n", "separator", json!("semicolon"), &[1.5, 2.25]),
        ("x,2020\n1,2\n3,4\n", "header", json!(true), &[1.0, 2.0, 3.0, 4.0]),
        ("a,b\n1,2,3\n4,5,6\n", "header", json!(false), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
    ] {
        assert_refused(read(text), &[&format!("data.{key}")]);
        assert_eq!(numbers(&read_with(text, json!({key: value})).unwrap().train.samples), expected, "{text}");
    }
    assert_eq!(read_with("by,me\nx,y\n1,2\n", json!({"skip": 1})).unwrap().columns, ["x", "y"]);
}

proptest! {
    #![proptest_config(crate::fuzz::seeded(100))]

    #[test]
    fn every_digit_survives_in_every_dialect(
        values in prop::collection::vec(prop::num::f64::NORMAL, 6),
        (separator, mark) in prop::sample::select(&[(",", "."), ("\t", "."), (" ", "."), (";", ","), ("\t", ",")]),
        header in any::<bool>(),
    ) {
        let rows = values.chunks(2).map(|row| format!("{:e}{separator}{:e}\n", row[0], row[1]).replace('.', mark));
        let text: String = header.then(|| format!("a{separator}b\n")).into_iter().chain(rows).collect();
        prop_assert_eq!(numbers(&read(text).unwrap().train.samples), values);
    }
}
