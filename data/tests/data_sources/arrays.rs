//! IDX, CIFAR and npy files.

use std::io::Write;

use flate2::write::GzEncoder;
use ganzoo_core::data::{Shape, bytes_of};
use ganzoo_core::serde_json::json;
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_core::units::numbers;
use ganzoo_data::{open, write_npy};

use crate::Scratch;
use crate::assert_noted;
use crate::assert_refused;
use crate::labels;
use crate::load;

pub fn idx(shape: &[u32], content: &[u8]) -> Vec<u8> {
    let sizes: Vec<u8> = shape.iter().flat_map(|size| size.to_be_bytes()).collect();
    [&[0, 0, 8, shape.len() as u8][..], &sizes, content].concat()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn npy(header: &str, content: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16 + 1).to_le_bytes()[..], header.as_bytes(), b"\n", content].concat()
}

#[test]
fn idx_holds_out_the_test_files_however_they_are_packed() {
    let (folder, pixels) = (Scratch::new(), Vec::from_iter(0..240));
    folder.write("raw/train-images-idx3-ubyte", idx(&[3, 8, 10], &pixels));
    folder.write("raw/train-images-idx3-ubyte.gz", gzip(&idx(&[3, 8, 10], &pixels)));
    folder.write("raw/train-labels-idx1-ubyte.gz", gzip(&idx(&[3], &[1, 0, 2])));
    let test = folder.write("raw/t10k-images.idx3-ubyte", idx(&[1, 8, 10], &[9; 80]));
    folder.write("raw/t10k-labels.idx1-ubyte.gz", idx(&[1], &[1]));

    let data = open(folder.root(), None).unwrap();
    assert_eq!((data.train.samples.size(), bytes_of(&data.train.samples)), (vec![3, 8, 10, 1], pixels));
    assert_eq!((labels(&data.train), labels(&data.held_out.unwrap())), (vec![1, 0, 2], vec![1]));
    assert_eq!(data.classes, ["0", "1", "2"]);
    assert_eq!(labels(&open(&test, None).unwrap().train), [1]);

    let scaled = load(json!({"type": "idx", "path": folder.root(), "size": 256})).unwrap();
    assert_eq!(scaled.train.samples.size(), [3, 256, 256, 1]);
    assert_eq!(bytes_of(&scaled.held_out.unwrap().samples), [9; 256 * 256]);
}

#[test]
fn a_lying_idx_header_is_an_error() {
    let folder = Scratch::new();
    for (content, words) in [
        (idx(&[1_000_000, 28, 28], &[0; 784]), "cut short"),
        (idx(&[u32::MAX, 28, 28], &[0; 784]), "limit"),
        (idx(&[u32::MAX; 3], &[]), "impossible"),
        (idx(&[0, 28, 28], &[]), "empty"),
        (idx(&[1, 8, 8], &[0; 65]), "more than"),
        (b"<html>Not found</html>".to_vec(), "not an IDX file"),
    ] {
        folder.write("train-images-idx3-ubyte", content);
        assert_refused(open(folder.root(), None), &["train-images", words]);
    }
    folder.write("train-images-idx3-ubyte", idx(&[1, 8, 8], &[0; 64]));
    folder.write("train-labels-idx1-ubyte", idx(&[2], &[0, 1]));
    assert_refused(open(folder.root(), None), &["2 labels for 1 images"]);
}

#[test]
fn cifar_planes_become_pixels() {
    let record =
        |label: &[u8]| [label, &[10; 1024], &[20; 1024], &Vec::from_iter((0..1024).map(|i| (i % 32) as u8))].concat();
    let folder = Scratch::new();
    folder.write("ten/cifar-10-batches-bin/data_batch_1.bin", [record(&[1]), record(&[0])].concat());
    folder.write("ten/cifar-10-batches-bin/data_batch_2.bin", record(&[1]));
    folder.write("ten/cifar-10-batches-bin/test_batch.bin", record(&[0]));
    folder.write("ten/cifar-10-batches-bin/batches.meta.txt", "plane\ncar\n\n");
    let data = open(&folder.path("ten"), None).unwrap();
    assert_eq!(bytes_of(&data.train.samples.get(2).get(3).get(5)), [10, 20, 5]);
    assert!(data.train.samples.is_contiguous());
    assert_eq!((labels(&data.train), labels(&data.held_out.unwrap())), (vec![1, 0, 1], vec![0]));
    assert_eq!(data.classes, ["plane", "car"]);

    folder.write("hundred/train.bin", record(&[3, 99]));
    let data = load(json!({"type": "cifar", "path": folder.path("hundred"), "size": 16})).unwrap();
    assert_eq!((labels(&data.train), data.train.samples.size()), (vec![99], vec![1, 16, 16, 3]));

    folder.write("cut/data_batch_1.bin", &record(&[1])[..3000]);
    assert_refused(open(&folder.path("cut"), None), &["data_batch_1.bin", "cut short"]);
    folder.write("pickled/data_batch_1", "pickle");
    assert_refused(load(json!({"type": "cifar", "path": folder.path("pickled")})), &["not a CIFAR batch"]);
}

#[test]
fn npy_reads_what_numpy_writes_and_back() {
    let folder = Scratch::new();
    write_npy(&folder.path("floats.npy"), &Tensor::from_slice2(&[[1.5_f32, 2.0], [3.0, 4.0]]).tr()).unwrap();
    write_npy(&folder.path("bytes.npy"), &Tensor::from_slice(&[1_u8, 2, 3]).view([1, 1, 1, 3])).unwrap();
    folder.python(
        "
a, b = np.load('floats.npy'), np.load('bytes.npy')
assert a.dtype == 'float32' and a.tolist() == [[1.5, 3], [2, 4]] and b.dtype == 'uint8' and b.tolist() == [[[[1, 2, 3]]]]
x = np.arange(6).reshape(3, 2)
for name, kind in enumerate(['<f2', '<f4', '<f8', '>f4', '>i8', 'u1', 'i1', '<i2', '<i4']):
    np.save(f'{name}.npy', x.astype(kind))
np.save('9.npy', np.asfortranarray(x))
np.save('labels.npy', [2, -1, 0])
images = (np.arange(2 * 8 * 9 * 3) % 256).astype('uint8').reshape(2, 8, 9, 3)
np.save('last.npy', images); np.save('first.npy', images.transpose(0, 3, 1, 2).copy()); np.save('grey.npy', images[..., 0])
np.save('large.npy', np.zeros((2, 300, 400), 'uint8'))
np.save('scaled.npy', images / 255); np.save('nan.npy', [[0, 1], [np.nan, 2]]); np.save('text.npy', ['a'])
np.save('objects.npy', np.array([{}])); np.save('fields.npy', np.zeros(2, [('a', 'f4'), ('b', 'f4')]))
",
    );
    let open = |name: &str| open(&folder.path(&format!("{name}.npy")), None);
    for name in 0..10 {
        let samples = open(&name.to_string()).unwrap().train.samples;
        assert_eq!((samples.size(), numbers(&samples)), (vec![3, 2], vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0]), "{name}");
        assert!(matches!(samples.kind(), Kind::Float | Kind::Double));
    }
    let images = open("last").unwrap().train.samples;
    assert_eq!(bytes_of(&images), Vec::from_iter((0..432).map(|i| i as u8)));
    assert!(open("first").unwrap().train.samples.equal(&images));
    assert!(open("grey").unwrap().train.samples.equal(&images.narrow(3, 0, 1)));
    assert_noted(&open("large").unwrap(), "400 × 300 became grey images of 64 × 64");

    let spec =
        json!({"type": "npy", "path": folder.path("2.npy"), "labels": folder.path("labels.npy"), "hold_out": 0.3});
    let data = load(spec).unwrap();
    let held_out = data.held_out.unwrap();
    assert_eq!((data.train.count(), held_out.count(), data.classes.len()), (2, 1, 3));
    assert_eq!(labels(&held_out), [[2, -1, 0][held_out.samples.double_value(&[0, 0]) as usize / 2]]);

    assert_eq!(open("scaled").unwrap().train.samples.kind(), Kind::Uint8);
    assert_refused(open("nan"), &["[1, 0] is NaN"]);
    assert_refused(open("text"), &["its type"]);
    assert_refused(open("objects"), &["its type"]);
    assert_refused(open("fields"), &["named fields"]);
    assert_refused(ganzoo_data::open(&folder.path("2.npy"), Some(Shape::Vector(3))), &["vectors of 2", "vectors of 3"]);
}

#[test]
fn a_lying_npy_header_is_an_error() {
    let folder = Scratch::new();
    let shaped = |shape: &str| npy(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"), &[0; 8]);
    for (content, words) in [
        (shaped("(1000000000, 1000)"), "cut short"),
        (shaped("(4294967296, 4294967296)"), "impossible"),
        (shaped("(0, 2)"), "empty"),
        (shaped("(-1, 2)"), "damaged"),
        (shaped(&"(".repeat(900)), "plain array"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "header"),
        (b"PK\x03\x04".to_vec(), "not a .npy file"),
    ] {
        assert_refused(open(&folder.write("a.npy", content), None), &["a.npy", words]);
    }
}
