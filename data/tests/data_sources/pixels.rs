//! How images are decoded and converted, against Pillow.

use ganzoo_core::data::{Shape, bytes_of};
use ganzoo_core::serde_json::json;
use ganzoo_core::tch::{Kind, Tensor};
use ganzoo_data::open;

use crate::Scratch;
use crate::assert_noted;
use crate::assert_refused;
use crate::load;

/// A Python function that makes a smooth picture with no symmetry.
const PHOTO: &str = "
import os
def photo(width, height):
    coarse = np.random.default_rng(width).integers(30, 220, (5, 6, 3), dtype='uint8')
    return Image.fromarray(coarse).resize((width, height), Image.BICUBIC)
";

fn largest_differences(a: &Tensor, b: &Tensor) -> Vec<i64> {
    Vec::try_from((a.to_kind(Kind::Int64) - b.to_kind(Kind::Int64)).abs().amax([1, 2, 3], false)).unwrap()
}

#[test]
fn a_mixed_folder_is_converted_as_pillow_would() {
    let folder = Scratch::new();
    folder.python(&format!(
        "{PHOTO}
os.mkdir('set'); os.chdir('set')
photo(40, 30).convert('L').save('0.png')
photo(30, 50).convert('P').save('1.png')
Image.fromarray(np.random.default_rng(0).integers(60, 190, (90, 120, 3), dtype='uint8')).save('2.png')
faded = photo(16, 16); faded.putalpha(Image.linear_gradient('L').resize((16, 16))); faded.save('3.png')
photo(64, 64).convert('CMYK').save('4.jpg', quality=98)
photo(33, 20).save('5.JPEG', 'PNG')
exif = Image.Exif(); exif[274] = 6
photo(60, 40).save('6.jpg', exif=exif, quality=98, subsampling=0, progressive=True)
photo(20, 20).save('7.webp', lossless=True); photo(21, 21).save('8.bmp'); photo(22, 22).save('9.tiff')
def expected(name):
    image = ImageOps.exif_transpose(Image.open(name)).convert('RGBA')
    image = Image.alpha_composite(Image.new('RGBA', image.size, 'white'), image).convert('RGB')
    return ImageOps.fit(image, (16, 16), Image.BICUBIC)
images = [expected(name) for name in sorted(os.listdir())]
np.save('../colour.npy', np.stack(images)); np.save('../grey.npy', np.stack([i.convert('L') for i in images]))
"
    ));
    for (channels, reference) in [(None, "colour.npy"), (Some(1), "grey.npy")] {
        let data =
            load(json!({"type": "images", "path": folder.path("set"), "size": 16, "channels": channels})).unwrap();
        let differences =
            largest_differences(&data.train.samples, &open(&folder.path(reference), None).unwrap().train.samples);
        assert!(differences.iter().all(|&difference| difference <= 2), "{differences:?}");
        assert_noted(&data, "7 RGB, 1 RGBA, 1 grey, 1 palette");
        assert_noted(&data, "9 images were cropped");
        assert_noted(&data, "1 images were turned upright");
    }
}

#[test]
fn the_middle_of_16_bits_is_mid_grey() {
    let folder = Scratch::new();
    folder.python("Image.fromarray(np.full((8, 8), 32768, 'uint16')).save('a.png')");
    assert_eq!(bytes_of(&open(folder.root(), None).unwrap().train.samples), [128; 64]);
    let like = Shape::Image { channels: 3, height: 9, width: 12 };
    assert_eq!(bytes_of(&open(&folder.path("a.png"), Some(like)).unwrap().train.samples), [128; 9 * 12 * 3]);
}

#[test]
fn with_no_size_images_keep_theirs_or_get_a_stated_one() {
    let cases = [
        ("[(30, 20)] * 3", [20, 30]),
        ("[(100, 100), (100, 100), (500, 20)]", [100, 100]),
        ("[(300, 300)] * 2", [64, 64]),
        ("[(100, 80), (120, 90), (90, 200)]", [64, 64]),
        ("[(20, 30), (24, 50), (40, 28)]", [24, 24]),
        ("[(1, 1), (1, 300)]", [8, 8]),
    ];
    let (folder, sizes) = (Scratch::new(), cases.map(|(sizes, _)| sizes).join(", "));
    folder.python(&format!(
        "{PHOTO}
for case, sizes in enumerate([{sizes}]):
    os.mkdir(str(case))
    for index, size in enumerate(sizes): photo(*size).save(f'{{case}}/{{index}}.png')"
    ));
    for (case, (sizes, [height, width])) in cases.into_iter().enumerate() {
        let data = open(&folder.path(&case.to_string()), None).unwrap();
        assert_eq!(data.shape(), Shape::Image { channels: 3, height, width }, "{sizes}");
        assert_eq!(data.notes.iter().any(|note| note.contains("`size` sets another")), case > 0);
    }
}

#[test]
fn truncated_and_oversized_images_are_named() {
    let folder = Scratch::new();
    folder.python(&format!(
        "{PHOTO}
import io, struct, zlib
def encoded(image, format):
    buffer = io.BytesIO(); image.save(buffer, format); return buffer.getvalue()
jpeg, png, thumbnail = encoded(photo(200, 200), 'JPEG'), encoded(photo(200, 200), 'PNG'), encoded(photo(8, 8), 'JPEG')
jpeg = jpeg[:2] + b'\\xff\\xe5' + struct.pack('>H', len(thumbnail) + 2) + thumbnail + jpeg[2:]
header = b'IHDR' + struct.pack('>II', 60000, 60000) + png[24:29]
for name, content in {{
    'whole.jpg': jpeg + b'a video may follow', 'cut.jpg': jpeg[:-500], 'cut.png': png[:-500],
    'huge.png': png[:12] + header + struct.pack('>I', zlib.crc32(header)) + png[33:],
}}.items(): open(name, 'wb').write(content)"
    ));
    assert_refused(
        open(folder.root(), None),
        &["3 of the images", "cut.jpg (the file is cut short)", "cut.png", "60000 × 60000"],
    );
}
