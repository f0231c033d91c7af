//! Public data sets by name.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use ganzoo_core::data::{DataSpec, Dataset};
use ganzoo_core::files::{PARTIAL_PREFIX, cache_folder};
use ganzoo_core::prelude::*;
use ganzoo_download::{Checksum, fetch};

use crate::binary;
use crate::cifar;
use crate::idx;
use crate::images::Fit;

/// A data set that is downloaded once, checked, and unpacked into the cache.
pub struct Published<'a> {
    /// Its folder in the cache, and on a mirror that `GANZOO_MIRROR` names.
    pub name: &'a str,
    /// The address of the folder that holds its files.
    pub source: &'a str,
    /// Its `.gz` and `.tar.gz` files.
    pub files: &'a [(&'a str, Checksum<'a>)],
}

impl Published<'_> {
    /// The folder of its unpacked files. If they are not in `cache`, they come from `mirror` or from the source.
    pub fn folder(&self, cache: &Path, mirror: Option<&str>) -> Result<PathBuf> {
        let folder = cache.join("data").join(self.name);
        let unpacked = folder.join("unpacked");
        if unpacked.is_dir() {
            return Ok(unpacked);
        }
        let shared = env::var("GANZOO_MIRROR").ok().filter(|root| !root.is_empty());
        let shared = shared.map(|root| format!("{}/{}", root.trim_end_matches('/'), self.name));
        let source = mirror.or(shared.as_deref()).unwrap_or(self.source).trim_end_matches('/');
        for &(file, checksum) in self.files {
            if let Err(error) = fetch(&format!("{source}/{file}"), &folder.join(file), checksum) {
                let names: Vec<_> = self.files.iter().map(|(file, _)| *file).collect();
                bail!(
                    "{error:#}\nTo get {} another way, set `data.mirror`, or put these files from {}/ in {}:\n  {}",
                    self.name,
                    self.source,
                    folder.display(),
                    names.join("\n  ")
                );
            }
        }
        self.unpack(&folder, &unpacked).with_context(|| format!("cannot unpack the files in {}", folder.display()))?;
        Ok(unpacked)
    }

    fn unpack(&self, folder: &Path, unpacked: &Path) -> Result<()> {
        let scratch = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempdir_in(folder)?;
        for (file, _) in self.files {
            let mut content = binary::open(&folder.join(file))?;
            if file.ends_with(".tar.gz") {
                tar::Archive::new(content).unpack(scratch.path())?;
            } else {
                io::copy(&mut content, &mut File::create(scratch.path().join(file.trim_end_matches(".gz")))?)?;
            }
        }
        // Another process may have finished first, with the same files.
        Ok(fs::rename(scratch.path(), unpacked).or_else(|error| if unpacked.is_dir() { Ok(()) } else { Err(error) })?)
    }
}

/// Declares the plugin of a [`Published`] data set, which `$read` reads from its folder.
macro_rules! published {
    ($(#[$doc:meta])* $spec:ident($name:literal) from $source:literal, $files:expr, $read:expr) => {
        plugin! {
            $(#[$doc])*
            ///
            /// It is downloaded once into the cache. The test images are held out.
            pub struct $spec: Data($name) {
                /// The side that images are scaled to. Left out, they keep their size.
                #[schemars(range(min = 8, max = 1024))]
                size: Option<i64> = None,
                /// The address of another folder that holds the same files.
                mirror: Option<String> = None,
            }
        }

        impl DataSpec for $spec {
            fn load(&self) -> Result<Dataset> {
                let published = Published { name: $name, source: $source, files: &$files };
                let folder = published.folder(&cache_folder()?, self.mirror.as_deref())?;
                Fit::square(self.size).apply($read(&folder)?)
            }
        }
    };
}

published! {
    /// MNIST (LeCun, Cortes and Burges): 60,000 grey images of 28 × 28, of handwritten digits.
    MnistSpec("mnist") from "https://ossci-datasets.s3.amazonaws.com/mnist",
    [
        ("train-images-idx3-ubyte.gz", Checksum::GunzippedMd5("6bbc9ace898e44ae57da46a324031adb")),
        ("train-labels-idx1-ubyte.gz", Checksum::GunzippedMd5("a25bea736e30d166cdddb491f175f624")),
        ("t10k-images-idx3-ubyte.gz", Checksum::GunzippedMd5("2646ac647ad5339dbf082846283269ea")),
        ("t10k-labels-idx1-ubyte.gz", Checksum::GunzippedMd5("27ae3e4e09519cfbb04c329615203637")),
    ],
    |folder| idx::read(folder, Vec::new())
}

const GARMENTS: [&str; 10] =
    ["T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"];

published! {
    /// Fashion-MNIST (Xiao, Rasul and Vollgraf, Zalando Research): 60,000 grey images of 28 × 28, of ten garments.
    FashionMnistSpec("fashion-mnist") from "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
    [
        ("train-images-idx3-ubyte.gz", Checksum::GunzippedMd5("f4a8712d7a061bf5bd6d2ca38dc4d50a")),
        ("train-labels-idx1-ubyte.gz", Checksum::GunzippedMd5("9018921c3c673c538a1fc5bad174d6f9")),
        ("t10k-images-idx3-ubyte.gz", Checksum::GunzippedMd5("8181f5470baa50b63fa0f6fddb340f0a")),
        ("t10k-labels-idx1-ubyte.gz", Checksum::GunzippedMd5("15d484375f8d13e6eb1aabb0c3f46965")),
    ],
    |folder| idx::read(folder, GARMENTS.map(String::from).into())
}

published! {
    /// CIFAR-10 (Krizhevsky and Hinton): 50,000 colour images of 32 × 32, of ten kinds of animal and vehicle.
    Cifar10Spec("cifar10") from "https://www.cs.toronto.edu/~kriz",
    [("cifar-10-binary.tar.gz", Checksum::Md5("c32a1d4ab5d03f1284b67883e8d87530"))],
    cifar::read
}
