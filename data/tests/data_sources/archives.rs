//! Archives that must be refused, and damaged files of the formats that Python writes.

use std::fs;
use std::sync::LazyLock;

use ganzoo_core::serde_json::json;
use proptest::prelude::*;

use crate::Scratch;
use crate::assert_refused;
use crate::fuzz::{check, damage, damaged, seeded};
use crate::load;

#[test]
fn an_archive_with_a_path_outside_itself_is_refused() {
    let folder = Scratch::new();
    folder.python(
        "for at, name in enumerate(['../a.png', '/tmp/a.png', 'b/../../a.png', '..\\\\a.png']):
    with zipfile.ZipFile(f'{at}.zip', 'w') as file: file.writestr(zipfile.ZipInfo(name), 'x')",
    );
    for at in 0..4 {
        assert_refused(load(json!({"type": "images", "path": folder.path(&format!("{at}.zip"))})), &["outside itself"]);
    }
    assert_eq!(fs::read_dir(folder.root()).unwrap().count(), 4);
}

#[test]
fn a_file_that_outgrows_the_size_in_its_archive_is_refused() {
    let folder = Scratch::new();
    folder.python(
        "with zipfile.ZipFile('a.zip', 'w', zipfile.ZIP_DEFLATED) as file:
    file.writestr('a.png', bytes(1 << 24))
    file.infolist()[0].file_size = 10",
    );
    assert_refused(load(json!({"type": "images", "path": folder.path("a.zip")})), &["cannot be read", "a.png"]);
}

static WHOLE: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let folder = Scratch::new();
    folder.python(
        "import io, tifffile
small = spots[:2, :8, :8]
tifffile.imwrite('stack.tif', (small[..., 0] * 4095).astype('uint16'), photometric='minisblack')
tifffile.imwrite('float.tif', small[0].astype('float32'), photometric='rgb')
np.savez_compressed('a.npz', small.astype('float32'), np.arange(2))
open('data_batch_1', 'wb').write(pickle.dumps({'labels': [1], 'data': np.ones((1, 3072), 'uint8')}, 4))
with zipfile.ZipFile('a.zip', 'w') as file:
    Image.fromarray(as_bytes(small[0])).save(buffer := io.BytesIO(), 'png')
    file.writestr('a.png', buffer.getvalue())
    file.writestr('dataset.json', json.dumps({'labels': [['a.png', 1]]}))",
    );
    ["stack.tif", "float.tif", "a.npz", "data_batch_1", "a.zip"]
        .map(|name| (name, fs::read(folder.path(name)).unwrap()))
        .into()
});

#[test]
fn the_files_are_whole_before_they_are_damaged() {
    for (name, content) in WHOLE.iter() {
        ganzoo_data::open(&Scratch::new().write(name, content), None).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_files(index in 0..5_usize, damage in damage()) {
        let (name, content) = &WHOLE[index];
        check(name, &damaged(content.clone(), damage));
    }

    #[test]
    fn scrambled_tables_of_labels(text in "(a\\.png|a|label|cat|[,;\t\" /\r\n]|\n|é){0,20}") {
        let folder = Scratch::new();
        image::GrayImage::new(8, 8).save(folder.path("a.png")).unwrap();
        folder.write("labels.csv", text);
        let data = ganzoo_data::open(folder.root(), None).unwrap();
        prop_assert!(data.train.count() == 1 && data.classes.len() <= 1);
    }
}
