//! The IDX files of MNIST and its relatives.

use std::io::Read;
use std::path::{Path, PathBuf};

use ganzoo_core::data::{DataSpec, Dataset, Split};
use ganzoo_core::prelude::*;
use ganzoo_core::spec::FilePath;
use ganzoo_core::tch::Kind;

use crate::binary;

plugin! {
    /// A folder of IDX files as MNIST has them, gzipped or not.
    ///
    /// It trains on `train-images-idx3-ubyte` and holds out `t10k-images-idx3-ubyte`. Label files are optional.
    pub struct IdxSpec: Data("idx") {
        /// The folder.
        path: FilePath = FilePath::default(),
    }
}

impl DataSpec for IdxSpec {
    fn load(&self) -> Result<Dataset> {
        let files: Vec<PathBuf> = std::fs::read_dir(&*self.path)
            .with_context(|| format!("cannot open {}", self.path.display()))?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<_>>()?;
        let find = |stem: &str| files.iter().find(|file| file.to_string_lossy().contains(stem));
        let split = |name: &str| -> Result<Option<Split>> {
            let Some(images) = find(&format!("{name}-images")) else { return Ok(None) };
            let labels = find(&format!("{name}-labels")).map(|file| read(file)).transpose()?;
            Ok(Some(Split { samples: read(images)?.unsqueeze(3), labels: labels.map(|l| l.to_kind(Kind::Int64)) }))
        };
        let train = split("train")?.context("there is no train-images-idx3-ubyte")?;
        let count = train.labels.as_ref().map_or(0, |labels| labels.max().int64_value(&[]) + 1);
        let classes = (0..count).map(|class| class.to_string()).collect();
        Ok(Dataset { held_out: split("t10k")?, classes, ..crate::dataset(train) })
    }
}

fn read(path: &Path) -> Result<Tensor> {
    let mut file = binary::open(path)?;
    let mut word = || -> Result<[u8; 4]> {
        let mut bytes = [0; 4];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    };
    let [0, 0, 8, axes @ (1 | 3)] = word()? else { bail!("{} is not an IDX file of bytes", path.display()) };
    let shape = (0..axes).map(|_| Ok(u32::from_be_bytes(word()?).into())).collect::<Result<Vec<i64>>>()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Tensor::from_slice(&bytes).f_reshape(shape)?)
}
