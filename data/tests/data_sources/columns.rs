//! The names of a table's columns and classes.

use ganzoo_core::anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::serde_json::{Value, json};
use ganzoo_core::units::numbers;

use crate::Scratch;
use crate::assert_refused;
use crate::labels;
use crate::load;

fn read(text: impl AsRef<[u8]>, mut options: Value) -> Result<Dataset> {
    let folder = Scratch::new();
    (options["type"], options["path"]) = (json!("table"), json!(folder.write("a.csv", text)));
    load(options)
}

#[test]
fn columns_are_matched_by_name_or_refused_by_name() {
    let (known, folder) = (read("bill,flipper\n1,2\n3,4\n", json!({})).unwrap().info().unwrap(), Scratch::new());
    let open = |text: &str| ganzoo_data::open_for(&folder.write("b.csv", text), &known);
    for text in ["flipper,bill\n6,5\n", "Year;FLIPPER;name;Bill\n2007;6;Pip;5\n", "5,6\n"] {
        assert_eq!(numbers(&open(text).unwrap().train.samples), [5.0, 6.0], "{text}");
    }
    for text in ["bill,wing\n5,6\n", "year,bill\n2007,5\n", "bill\n5\n", "bill,flipper\n5,\n"] {
        assert_refused(open(text), &["`flipper`"]);
    }
}

#[test]
fn a_legacy_encoding_is_named_or_given() {
    let latin = |text: &str| text.chars().map(|letter| letter as u8).collect::<Vec<u8>>();
    let (in_header, in_labels) = ("Größe;Stufe\r\n1,5;a\r\n2,5;b\r\n", "size;Stufe\r\n1,5;Ä\r\n2,5;Ö\r\n");
    for text in [in_header, in_labels] {
        assert_refused(read(latin(text), json!({"label": "Stufe"})), &["Windows-1252", "data.encoding"]);
        let [found, clean] =
            [read(latin(text), json!({"label": "Stufe", "encoding": "cp1252"})), read(text, json!({"label": "Stufe"}))]
                .map(|data| data.map(|data| (data.columns, data.classes)).unwrap());
        assert_eq!(found, clean);
    }
    assert_refused(read(latin(in_header), json!({"columns": ["Größe"]})), &["Windows-1252"]);
    assert_eq!(read(b"\x90g\x92\xb7,b\n1,2\n", json!({"encoding": "shift_jis"})).unwrap().columns[0], "身長");
    // A letter that nothing reads does no harm.
    assert_eq!(read(latin("Maße\nx,y\n1,2\n"), json!({})).unwrap().columns, ["x", "y"]);
}

#[test]
fn minus_one_is_a_class_among_signed_labels() {
    let classes = |labels: &[&str], mut options: Value| {
        options["label"] = json!("kind");
        read(format!("x,kind\n0.5,{}\n", labels.join("\n0.5,")), options).unwrap()
    };
    for signed in [&["-1", "0", "1"][..], &["-1", "1"], &["-2", "-1", "2"], &["-1.0", "0.0", "1.0"]] {
        assert_eq!(classes(signed, json!({})).classes.len(), signed.len(), "{signed:?}");
    }
    assert_eq!(labels(&classes(&["0", "-1", "1", "2"], json!({})).train), [0, -1, 1, 2]);
    assert_eq!(labels(&classes(&["0", "-1", "1"], json!({"minus_one_is_class": false})).train), [0, -1, 1]);
}

#[test]
fn a_row_of_numbers_is_a_header_if_it_is_unlike_the_rest() {
    let under = |first: &str, level: f64| {
        let rows =
            (0..9).map(|row| [0.11, 0.37, 0.23].map(|part| (level + part * f64::from(row + 1)).to_string()).join(","));
        read(format!("{first}\n{}", rows.collect::<Vec<_>>().join("\n")), json!({}))
    };
    for names in ["400,410,420", "4000.5,3998.6,3996.7", "2001,2005,2020"] {
        let data = under(names, 0.0).unwrap();
        assert_eq!((data.columns.join(","), data.train.count()), (names.into(), 9));
    }
    assert_refused(under("2001,2002,2003", 2001.0), &["line 1", "data.header"]);
    assert_eq!(under("0.2,0.4,0.9", 0.0).unwrap().train.count(), 10);
}
