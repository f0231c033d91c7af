//! How folders of images are laid out.

use std::io::Cursor;
use std::os::unix::fs::symlink;

use ganzoo_core::data::{Dataset, bytes_of};
use ganzoo_core::serde_json::json;
use ganzoo_data::open;
use image::{GrayImage, ImageFormat, Luma};

use crate::Scratch;
use crate::assert_noted;
use crate::assert_refused;
use crate::labels;
use crate::load;

/// A folder of 8 × 8 images, each as bright as its place in `names`.
fn folder(names: &str) -> Scratch {
    let folder = Scratch::new();
    for (name, brightness) in names.split(' ').zip(0..) {
        let mut png = Cursor::new(Vec::new());
        GrayImage::from_pixel(8, 8, Luma([brightness])).write_to(&mut png, ImageFormat::Png).unwrap();
        folder.write(name, png.into_inner());
    }
    folder
}

fn read(names: &str) -> Dataset {
    open(folder(names).root(), None).unwrap()
}

#[test]
fn files_come_in_natural_order_and_clutter_is_ignored() {
    let folder = folder("10.png 2.PNG b.png A.JPEG .hidden.png ._2.PNG __MACOSX/a.png .thumbnails/a.png");
    for name in ["Thumbs.db", ".DS_Store", "notes.txt", "IMG_1.HEIC"] {
        folder.write(name, "x");
    }
    let data = open(folder.root(), None).unwrap();
    assert_eq!(*data.sources, ["2.PNG", "10.png", "A.JPEG", "b.png"]);
    assert_eq!(bytes_of(&data.train.samples.amax([1, 2, 3], false)), [1, 0, 3, 2]);
    assert!(data.train.labels.is_none() && data.classes.is_empty());
    assert_noted(&data, "images: 1 .heic, 1 .txt");
}

#[test]
fn subfolders_are_classes_at_the_first_fork() {
    for (names, classes, expected) in [
        ("cat/a.png cat/2019/b.png dog/a.png", &["cat", "dog"][..], &[0, 0, 1][..]),
        ("archive/photos/10/a.png archive/photos/9/a.png", &["9", "10"], &[0, 1]),
        ("a.png cat/a.png dog/a.png unlabelled/more/a.png", &["cat", "dog"], &[-1, 0, 1, -1]),
        ("labeled/cat/a.png labeled/dog/a.png Unlabeled/cat/a.png", &["cat", "dog"], &[0, 1, -1]),
        ("car/a.png train/a.png", &["car", "train"], &[0, 1]),
        ("bullet_train/a.png cat/a.png test_tube/a.png", &["bullet_train", "cat", "test_tube"], &[0, 1, 2]),
        ("train/cat/a.png train/dog/a.png", &["cat", "dog"], &[0, 1]),
    ] {
        let data = read(names);
        assert_eq!(data.classes, classes, "{names}");
        assert!(labels(&data.train) == expected && data.held_out.is_none(), "{names}");
    }
}

#[test]
fn a_test_split_is_held_out_and_never_trained_on() {
    for names in [
        "train/cat/a.png train/dog/a.png test/dog/a.png",
        "set/Train/cat/a.png set/Train/dog/a.png set/val/dog/a.png preview.png",
        "seg_train/seg_train/cat/a.png seg_train/seg_train/dog/a.png seg_test/seg_test/dog/a.png",
        "train/cat/a.png train/dog/a.png valid/dog/a.png test/a.png extra/a.png",
        "cat/train/a.png dog/train/a.png dog/test/a.png",
    ] {
        let data = read(names);
        let held_out = data.held_out.as_ref().expect(names);
        assert_eq!(data.classes, ["cat", "dog"], "{names}");
        assert_eq!((labels(&data.train), labels(held_out)), (vec![0, 1], vec![1]), "{names}");
        assert_eq!(bytes_of(&held_out.samples), [2; 64], "{names}");
    }
    let data = read("train/cat/a.png train/dog/a.png test/bird/a.png test/cat/a.png unlabelled/a.png val/cat/a.png");
    assert_eq!((labels(&data.train), labels(data.held_out.as_ref().unwrap())), (vec![0, 1, -1], vec![-1, 0]));
    assert_noted(&data, "left out 1 images that are in neither, such as val/cat/a.png");
}

#[test]
fn a_share_can_be_held_out() {
    let folder = folder("a/0.png a/1.png a/2.png a/3.png b/4.png b/5.png b/6.png b/7.png");
    let data = load(json!({"type": "images", "path": folder.root(), "hold_out": 0.25, "range": [0, 255]})).unwrap();
    let mut seen = Vec::new();
    for (split, count) in [(data.train, 6), (data.held_out.unwrap(), 2)] {
        let brightness = bytes_of(&split.samples.amax([1, 2, 3], false));
        assert_eq!(labels(&split), Vec::from_iter(brightness.iter().map(|&value| i64::from(value / 4))));
        assert_eq!(split.count(), count);
        seen.extend(brightness);
    }
    seen.sort();
    assert_eq!(seen, [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn links_are_followed_but_not_round_a_loop() {
    let folder = folder("store/cats/a.png store/b.png .set/dog/a.png");
    symlink(folder.path("store/cats"), folder.path(".set/cat")).unwrap();
    symlink(folder.path("store/b.png"), folder.path(".set/dog/b.png")).unwrap();
    symlink(folder.path(".set"), folder.path(".set/dog/up")).unwrap();
    assert_eq!(*open(&folder.path(".set"), None).unwrap().sources, ["cat/a.png", "dog/a.png", "dog/b.png"]);

    symlink(folder.path("gone.png"), folder.path(".set/dog/c.png")).unwrap();
    assert_refused(open(&folder.path(".set"), None), &["dog/c.png"]);
}

#[test]
fn unreadable_images_are_all_named_or_skipped() {
    let folder = folder("train/a/1.png train/b/3.png test/b/2.png");
    folder.write("train/a/2.png", "");
    folder.write("test/a/1.jpg", "<html>");
    assert_refused(open(folder.root(), None), &["2 of the images", "train/a/2.png", "test/a/1.jpg", "skip_unreadable"]);

    let data =
        load(json!({"type": "images", "path": folder.root(), "skip_unreadable": true, "range": [0, 255]})).unwrap();
    let held_out = data.held_out.as_ref().unwrap();
    assert_eq!(
        (labels(&data.train), labels(held_out), bytes_of(&held_out.samples)),
        (vec![0, 1], vec![1], vec![2; 64])
    );
    assert_noted(&data, "left out 2 unreadable images");
}

#[test]
fn a_path_with_no_images_says_what_it_has() {
    let folder = Scratch::new();
    assert_refused(open(folder.root(), None), &["has no JPEG"]);
    assert_refused(open(&folder.write("photos.rar", "x"), None), &["cannot tell what"]);
    assert_refused(open(folder.root(), None), &["only other files (1 .rar)"]);
    assert_refused(open(&folder.path("gone"), None), &["cannot open", "gone"]);
}
