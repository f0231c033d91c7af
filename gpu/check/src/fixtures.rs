//! Small data of each kind, in memory and in files.

use std::fs;
use std::path::{Path, PathBuf};

use ganzoo_core::anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::units::numbers;
use tempfile::TempDir;

const COUNT: i64 = 120;
const CLASSES: i64 = 3;

fn labelled(samples: Tensor) -> Dataset {
    let mut data = Dataset::new(samples);
    data.train.labels = Some(Tensor::arange(COUNT, (Kind::Int64, Device::Cpu)).remainder(CLASSES));
    data.classes = (0..CLASSES).map(|class| format!("class{class}")).collect();
    data
}

pub fn vectors(seed: u64) -> Dataset {
    labelled(stream(seed, "check", Device::Cpu).normal(&[COUNT, 3]))
}

/// Noise around a colour of each image's own.
pub fn images(seed: u64, side: i64) -> Dataset {
    let random = stream(seed, "check", Device::Cpu);
    labelled(
        ((random.uniform(&[COUNT, side, side, 3]) + random.uniform(&[COUNT, 1, 1, 3])) * 127.0).to_kind(Kind::Uint8),
    )
}

fn bytes(tensor: &Tensor) -> Result<Vec<u8>> {
    Ok(Vec::try_from(tensor.reshape([-1]))?)
}

/// A working folder with data in it.
pub struct Fixtures(TempDir);

impl Fixtures {
    /// One for each format.
    pub const DATA: [&str; 5] = ["photos", "a.csv", "a.npy", "train-images-idx3-ubyte", "batches"];

    pub fn write() -> Result<Self> {
        let folder = Self(TempDir::new()?);
        let (small, mut records) = (images(0, 16).train.samples, Vec::new());
        for (index, large) in (0..).zip(images(0, 32).train.samples.unbind(0)) {
            let class = folder.path(&format!("photos/class{}", index % CLASSES));
            fs::create_dir_all(&class)?;
            image::save_buffer(
                class.join(format!("{index}.png")),
                &bytes(&small.get(index))?,
                16,
                16,
                image::ColorType::Rgb8,
            )?;
            records.push((index % CLASSES) as u8);
            records.extend(bytes(&large.permute([2, 0, 1]))?);
        }
        fs::create_dir(folder.path("batches"))?;
        fs::write(folder.path("batches/data_batch_1.bin"), records)?;
        let header = [0x803, COUNT as u32, 16, 16].map(u32::to_be_bytes).concat();
        fs::write(folder.path("train-images-idx3-ubyte"), [header, bytes(&small.select(3, 0))?].concat())?;
        for (name, shift) in [("a.csv", 0), ("b.csv", 1)] {
            let rows = numbers(&(vectors(shift).train.samples + shift as f64));
            let lines = rows.chunks(3).map(|row| format!("{},{},{}\n", row[0], row[1], row[2]));
            fs::write(folder.path(name), "x,y,z\n".to_owned() + &lines.collect::<String>())?;
        }
        vectors(0).train.samples.write_npy(folder.path("a.npy"))?;
        Ok(folder)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }
}
