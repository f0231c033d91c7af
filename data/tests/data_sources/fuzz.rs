//! Damaged files give an error or well-formed data, never a panic.

use std::io::Cursor;

use ganzoo_core::tch::Kind;
use image::{ImageFormat, Rgb, RgbImage};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::Scratch;
use crate::arrays::{gzip, idx, npy};

/// `PROPTEST_CASES` asks for a longer search.
pub fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() }
}

fn whole_files() -> Vec<(&'static str, Vec<u8>)> {
    let encoded = |format| {
        let mut bytes = Cursor::new(Vec::new());
        RgbImage::from_fn(9, 8, |x, y| Rgb([x as u8 * 20, y as u8 * 30, 7])).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    };
    vec![
        ("images-idx3-ubyte", idx(&[2, 2, 3], &[7; 12])),
        ("images-idx3-ubyte.gz", gzip(&idx(&[2, 2, 3], &[7; 12]))),
        ("a.npy", npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }", &[1; 24])),
        ("a.npy", npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 1), }", &[1; 4])),
        ("a.npy", npy("{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2, 3, 4), }", &[1; 24])),
        ("data_batch_1.bin", vec![1; 3073]),
        ("a.csv", b"Title;;\r\n;x;\"y\"\r\n0;1,5;2\r\n1;1.234,5;4e3\r\n".to_vec()),
        ("a.jpg", encoded(ImageFormat::Jpeg)),
        ("a.png", encoded(ImageFormat::Png)),
    ]
}

/// Bytes to replace or to remove, and perhaps a place to cut the file short.
pub type Damage = (Vec<(Index, Option<u8>)>, Option<Index>);

pub fn damage() -> impl Strategy<Value = Damage> {
    let edit = (any::<Index>(), prop::option::of(prop_oneof![any::<u8>(), 32..64_u8]));
    (prop::collection::vec(edit, 1..4), prop::option::weighted(0.2, any::<Index>()))
}

pub fn damaged(mut content: Vec<u8>, (edits, cut): Damage) -> Vec<u8> {
    for (place, byte) in edits {
        let place = place.index(content.len());
        content.splice(place..=place, byte);
    }
    content.truncate(cut.map_or(usize::MAX, |cut| cut.index(content.len())));
    content
}

pub fn check(name: &str, content: &[u8]) {
    let folder = Scratch::new();
    if let Ok(data) = ganzoo_data::open(&folder.write(name, content), None) {
        let samples = &data.train.samples;
        assert!(samples.numel() > 0 && samples.isfinite().all().int64_value(&[]) == 1);
        assert_eq!(samples.dim(), if samples.kind() == Kind::Uint8 { 4 } else { 2 });
    }
}

#[test]
fn the_files_are_whole_before_they_are_damaged() {
    for (name, content) in whole_files() {
        ganzoo_data::open(&Scratch::new().write(name, content), None).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_files((name, content) in prop::sample::select(whole_files()), damage in damage()) {
        check(name, &damaged(content, damage));
    }

    #[test]
    fn scrambled_tables(text in "([0-9]{1,4}|[,;\t\" .\r\n#|e−-]|\n|x|NA|é){0,30}") {
        check("a.csv", text.as_bytes());
    }
}
