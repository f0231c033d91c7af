//! Pixels that are not plain bytes: other ranges, stacks, transparency, and other shapes.

use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::serde_json::{Value, json};

use crate::Scratch;
use crate::assert_noted;
use crate::assert_refused;
use crate::load;
use crate::pixel_gap;

const WRITERS: &str = "import tifffile
def folder(name, images, ending='tif', **how):
    os.mkdir(name)
    for index, image in enumerate(images):
        path = f'{name}/{index}.{ending}'
        tifffile.imwrite(path, image, **how) if ending == 'tif' else Image.fromarray(image).save(path, **how)
grey = spots[..., 0]
folder('grey', as_bytes(grey), 'png')
folder('colour', as_bytes(spots), 'png')
";

fn written(code: &str) -> Scratch {
    let folder = Scratch::new();
    folder.python(&format!("{WRITERS}{code}"));
    folder
}

fn spec(folder: &Scratch, name: &str, options: Value) -> Value {
    let mut spec = json!({"type": if name.contains(".np") { "npy" } else { "images" }, "path": folder.path(name)});
    spec.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    spec
}

#[track_caller]
fn read(folder: &Scratch, name: &str) -> Dataset {
    load(spec(folder, name, json!({}))).unwrap_or_else(|error| panic!("{name}: {error:#}"))
}

#[test]
fn values_of_any_depth_give_the_same_images_as_bytes() {
    let folder = written(
        "folder('12-bit-png', (grey * 4095).round().astype('uint16'), 'png')
folder('12-bit', (grey * 4095).round().astype('uint16'))
folder('16-bit', (grey * 65535).round().astype('uint16'), byteorder='>')
folder('offset', (grey * 2550 + 31000).round().astype('uint16'), compression='zlib')
folder('signed', (grey * 2000 - 1000).round().astype('int16'))
folder('wide', (grey * 1e6).round().astype('int32'), bigtiff=True)
folder('unit', grey.astype('float32'))
folder('levels', grey * 255)
folder('rgb-unit', spots.astype('float32'), photometric='rgb')
folder('rgb-metres', (1 + 9 * spots).astype('float32'), photometric='rgb')
folder('rgb-planes', (spots * 4095).round().astype('uint16').transpose(0, 3, 1, 2), photometric='rgb', planarconfig='separate')",
    );
    for name in "12-bit-png 12-bit 16-bit offset signed wide unit levels rgb-unit rgb-metres rgb-planes".split(' ') {
        let expected = read(&folder, if name.starts_with("rgb") { "colour" } else { "grey" });
        assert_eq!(pixel_gap(&read(&folder, name), &expected), 0, "{name}");
    }
    assert_noted(&read(&folder, "12-bit"), "0 became black and 4095 white");
}

#[test]
fn hot_pixels_and_gaps_do_not_darken_a_set() {
    let folder = written(
        "hot = (grey * 4095).round().astype('uint16')
hot[:, 0, 0] = 65535
folder('hot', hot)
grey[:, 0, 0] = np.nan
folder('gaps', grey.astype('float32'))",
    );
    let rest = |name: &str| read(&folder, name).train.samples.slice(1, 1, None, 1);
    assert!(rest("hot").equal(&rest("grey")) && rest("gaps").equal(&rest("grey")));
}

#[test]
fn a_dim_image_is_read_by_the_range_of_the_run_that_it_is_for() {
    let folder =
        written("folder('all', (grey * 4095).astype('uint16'))\nfolder('dim', (grey[:1] * 1000).astype('uint16'))");
    let dim = ganzoo_data::open_for(&folder.path("dim"), &read(&folder, "all").info().unwrap()).unwrap();
    assert!((55..=63).contains(&dim.train.samples.max().int64_value(&[])));
}

#[test]
fn a_nearly_constant_set_is_refused_until_its_range_is_given() {
    let folder = written(
        "folder('masks', grey.round().astype('uint8'), 'png')
np.save('masks.npy', grey.round().astype('uint8'))
folder('flat', np.full((3, 8, 8), 700, 'uint16'))",
    );
    for name in ["masks", "masks.npy", "flat"] {
        assert_refused(load(spec(&folder, name, json!({}))), &["nearly constant", "data.range"]);
    }
    for name in ["masks", "masks.npy"] {
        let masks = load(spec(&folder, name, json!({"range": [0, 1]}))).unwrap().train.samples;
        assert!(masks.eq(255).equal(&read(&folder, "grey").train.samples.gt(127)));
    }
}

#[test]
fn every_page_of_a_stack_is_an_image() {
    let folder = written(
        "folder('imagej', as_bytes(grey).reshape(3, 4, 16, 16), imagej=True)
folder('deep', (grey * 4095).round().astype('uint16').reshape(2, 6, 16, 16), bigtiff=True, byteorder='>')
os.mkdir('previews')
with tifffile.TiffWriter('previews/a.tif') as file:
    for image in as_bytes(grey):
        file.write(image)
        file.write(image[::2, ::2], subfiletype=1)",
    );
    for name in ["imagej", "deep", "previews"] {
        assert_eq!(pixel_gap(&read(&folder, name), &read(&folder, "grey")), 0, "{name}");
    }
    assert_eq!(read(&folder, "imagej").sources[5], "1.tif#2");
}

#[test]
fn arrays_as_pytorch_users_save_them_are_images() {
    let folder = written(
        "planes = spots.transpose(0, 3, 1, 2)
np.save('unit.npy', planes.astype('float32'))
np.save('signed.npy', (2 * planes - 1).astype('float16'))
np.save('levels.npy', as_bytes(spots).astype('int64'))
np.save('deep.npy', (spots * 65535).round().astype('uint16'))
np.savez('one.npz', as_bytes(spots))
np.savez_compressed('two.npz', y=np.arange(12, dtype='uint16') % 3, x=planes)
np.save('labels.npy', np.arange(12, dtype='uint32') % 3)
np.savez('four.npz', a=spots, b=spots, c=spots, d=spots)",
    );
    for name in ["unit.npy", "signed.npy", "levels.npy", "deep.npy", "one.npz", "two.npz"] {
        assert_eq!(pixel_gap(&read(&folder, name), &read(&folder, "colour")), 0, "{name}");
    }
    for data in [
        read(&folder, "two.npz"),
        load(spec(&folder, "unit.npy", json!({"labels": folder.path("labels.npy")}))).unwrap(),
    ] {
        assert_eq!(crate::labels(&data.train), [0, 1, 2].repeat(4));
    }
    assert_refused(load(spec(&folder, "four.npz", json!({}))), &["4 arrays", "a, b, c, d"]);
}

#[test]
fn a_size_may_be_a_height_and_a_width() {
    let folder = written(
        "tall = np.full((2, 400, 200, 3), 128, 'uint8')
tall[:, :80], tall[:, -80:] = (255, 0, 0), (0, 0, 255)
folder('tall', tall, 'png')
np.save('tall.npy', tall)",
    );
    for name in ["tall", "tall.npy"] {
        let data = load(spec(&folder, name, json!({"size": [64, 32]}))).unwrap();
        assert_eq!(data.shape(), Shape::Image { channels: 3, height: 64, width: 32 });
        assert_eq!([[0, 2, 16, 0], [0, 61, 16, 2]].map(|at| data.train.samples.int64_value(&at)), [255; 2]);
    }
}

#[test]
fn sprites_are_laid_over_a_ground_that_they_show_on() {
    let folder = written(
        "def sprites(*shades):
    images = np.zeros((len(shades), 16, 16, 4), 'uint8')
    for image, shade in zip(images, shades): image[4:12, 4:12] = (*shade, 255)
    return images
white, black, red = (255, 255, 255), (0, 0, 0), (200, 30, 30)
folder('red', sprites(red, black), 'png')
folder('white', sprites(white, red), 'png')
folder('both', sprites(white, black), 'png')
np.save('white.npy', sprites(white, red))",
    );
    let ground = |name: &str, options: Value| {
        let images = load(spec(&folder, name, options)).unwrap().train.samples;
        [0, 1, 2].map(|channel| images.int64_value(&[0, 0, 0, channel]))
    };
    assert_eq!(
        ["red", "white", "both", "white.npy"].map(|name| ground(name, json!({}))),
        [[255; 3], [0; 3], [128; 3], [0; 3]]
    );
    assert_eq!(ground("white", json!({"background": [0, 90, 200]})), [0, 90, 200]);
    assert_eq!(ground("red", json!({"background": "grey"})), [128; 3]);
}

#[test]
fn pickled_cifar_is_read_without_running_it_and_emnist_is_upright() {
    let folder = written(
        "import struct
class Trap:
    def __reduce__(self): return open, ('sprung', 'w')
photos = np.random.default_rng(1).integers(0, 256, (4, 32, 32, 3), 'uint8')
np.save('photos.npy', photos)
rows = np.ascontiguousarray(photos.transpose(0, 3, 1, 2)).reshape(4, -1)
for protocol in [2, 4]:
    os.makedirs(f'{protocol}/cifar-10-batches-py')
    dump = lambda name, fields: open(f'{protocol}/cifar-10-batches-py/{name}', 'wb').write(pickle.dumps(fields, protocol))
    dump('data_batch_1', {b'data': rows, b'labels': [0, 1, 1, 0], b'more': Trap()})
    dump('test_batch', {'data': rows[:1], 'labels': [1]})
    dump('batches.meta', {'label_names': ['cat', 'dog']})
os.mkdir('100')
open('100/train', 'wb').write(pickle.dumps({'data': rows, 'fine_labels': [0, 1, 1, 0], 'coarse_labels': [5] * 4}, 2))
open('emnist-digits-train-images-idx3-ubyte', 'wb').write(struct.pack('>4I', 2051, 12, 16, 16) + as_bytes(grey).transpose(0, 2, 1).tobytes())",
    );
    for name in ["2", "4/cifar-10-batches-py", "100"] {
        let data = load(json!({"type": "cifar", "path": folder.path(name)})).unwrap();
        assert_eq!((pixel_gap(&data, &read(&folder, "photos.npy")), crate::labels(&data.train)), (0, vec![0, 1, 1, 0]));
        assert!(name == "100" || data.classes == ["cat", "dog"] && data.held_out.unwrap().count() == 1);
    }
    assert!(!std::path::Path::new("sprung").exists() && !folder.path("sprung").exists());
    assert_eq!(pixel_gap(&load(json!({"type": "idx", "path": folder.root()})).unwrap(), &read(&folder, "grey")), 0);
}
