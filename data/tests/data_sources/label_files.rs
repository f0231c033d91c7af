//! Classes that a file lists.

use ganzoo_core::serde_json::json;

use crate::Scratch;
use crate::assert_noted;
use crate::labels;
use crate::load;

#[test]
fn stylegans_shards_are_not_classes_in_a_folder_or_in_a_zip() {
    let folder = Scratch::new();
    folder.python(
        "import io
names = [f'{index // 4:05}/img{index:08}.png' for index in range(12)]
for archive, top, labels in [('a', '', [[name, at % 2] for at, name in enumerate(names)]), ('b', 'set/', [[name, at % 2] for at, name in enumerate(names)]), ('none', '', None)]:
    with zipfile.ZipFile(f'{archive}.zip', 'w', zipfile.ZIP_DEFLATED) as file:
        for name, image in zip(names, as_bytes(spots)):
            Image.fromarray(image).save(buffer := io.BytesIO(), 'png')
            file.writestr(top + name, buffer.getvalue())
        file.writestr(top + 'dataset.json', json.dumps({'labels': labels}))
        file.writestr('__MACOSX/._img.png', 'junk')
        file.extractall(archive)",
    );
    let read = |name: &str| load(json!({"type": "images", "path": folder.path(name)})).unwrap();
    for name in ["a", "a.zip", "b", "b.zip"] {
        let data = read(name);
        assert_eq!((labels(&data.train), data.classes), ([0, 1].repeat(6), vec!["0".into(), "1".into()]), "{name}");
        assert!(data.train.samples.equal(&read("a").train.samples));
    }
    assert!(read("none.zip").classes.is_empty() && read("none").train.labels.is_none());
}

#[test]
fn a_table_of_labels_gives_the_same_classes_however_it_is_saved() {
    let folder = Scratch::new();
    folder.python("os.mkdir('img')\nfor at in range(3): Image.fromarray(as_bytes(spots[at])).save(f'img/p{at}.png')");
    let read = |text: &str| {
        folder.write("labels.csv", text);
        load(json!({"type": "images", "path": folder.root()})).unwrap()
    };
    for text in [
        "file,label\np0.png,dog\np1.png,cat\np2.png,\n",
        "p1.png,cat\np0.png,dog",
        "\u{feff}My pets;;\r\n\r\nClass;Weight;Image\r\ndog;1,5;IMG\\P0.PNG\r\ncat;2;img\\p1.png\r\n",
        ",id,breed\n0,p0,dog\n1,p1,cat\n2,p2,NA\n3,gone,bird\n",
        "data/img/p0.png\tdog\ndata/img/p1.png\tcat\n",
    ] {
        let data = read(text);
        assert_eq!((labels(&data.train), data.classes.join(" ")), (vec![1, 0, -1], "cat dog".into()), "{text}");
    }
    assert_noted(&read("file,age,hat\np0.png,3,no\n"), "none of its columns is called label");
    assert_noted(&read("name,legs\ncat,4\n"), "names none of the images");
}
