//! Real samples, and what a run remembers about them.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

use crate::units::Units;

/// A source of real samples.
pub trait DataSpec {
    /// Reads or generates the samples, on the CPU.
    fn load(&self) -> Result<Dataset>;
}

/// Samples, with their labels if they have any.
pub struct Split {
    /// Vectors as f32 or f64 `[N, D]` in their own units, or images as uint8 `[N, H, W, C]`.
    pub samples: Tensor,
    /// Class indices as i64 `[N]`, with -1 where a sample has no class.
    pub labels: Option<Tensor>,
}

impl Split {
    /// The number of samples.
    pub fn count(&self) -> i64 {
        self.samples.size()[0]
    }
}

impl Clone for Split {
    /// Shares the tensors.
    fn clone(&self) -> Self {
        Self { samples: self.samples.shallow_clone(), labels: self.labels.as_ref().map(Tensor::shallow_clone) }
    }
}

/// A loaded data set. A clone shares its tensors, and can move to another thread.
#[derive(Clone)]
pub struct Dataset {
    /// What the critic sees.
    pub train: Split,
    /// What it never sees.
    pub held_out: Option<Split>,
    /// The name of each class.
    pub classes: Vec<String>,
    /// The name of each column of a table.
    pub columns: Vec<String>,
    /// The file that each training sample came from, if each has its own.
    pub sources: Arc<Vec<String>>,
    /// The true modes, if they are known.
    pub modes: Option<Arc<dyn Modes>>,
    /// How the files' pixels became bytes.
    pub pixels: PixelRule,
    /// What the user should know about how the files were read.
    pub notes: Vec<String>,
}

/// What was decided for a whole set of images, so that later input to a run can be read alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PixelRule {
    /// The values that became 0 and 255, if the pixels were not bytes.
    pub range: Option<[f64; 2]>,
    /// The colour that transparent pixels were laid over, if there were any.
    pub background: Option<[u8; 3]>,
}

/// The known modes of a mixture.
pub trait Modes: Send + Sync {
    /// Each mode's share of the true distribution.
    fn shares(&self) -> Vec<f64>;

    /// For `[N, D]` samples in the data's units: the nearest mode (i64 `[N]`), and the distance from it (`[N]`) on a
    /// scale where a sample of high quality is within 1.
    fn nearest(&self, samples: &Tensor) -> (Tensor, Tensor);

    /// Whether a sample of any quality counts towards its mode.
    fn counts_every_sample(&self) -> bool {
        false
    }
}

/// The shape of one sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// A vector of this many numbers.
    Vector(i64),
    /// An image.
    Image {
        /// 1 for grey, 3 for colour.
        channels: i64,
        /// In pixels.
        height: i64,
        /// In pixels.
        width: i64,
    },
}

impl Shape {
    /// The shape of each of `samples`, which are `[N, D]` or `[N, H, W, C]`.
    pub fn of(samples: &Tensor) -> Self {
        match samples.size()[1..] {
            [height, width, channels] => Shape::Image { channels, height, width },
            ref other => Shape::Vector(other.iter().product()),
        }
    }

    /// `[D]` or `[H, W, C]`.
    pub fn dims(self) -> Vec<i64> {
        match self {
            Shape::Vector(length) => vec![length],
            Shape::Image { channels, height, width } => vec![height, width, channels],
        }
    }

    /// The count of numbers in a sample.
    pub fn numel(self) -> i64 {
        self.dims().iter().product()
    }

    /// Whether samples are images.
    pub fn is_image(self) -> bool {
        matches!(self, Shape::Image { .. })
    }

    /// Fails unless they are, naming the `plugin` that needs them.
    pub fn require_images(self, plugin: &str) -> Result<()> {
        ensure!(self.is_image(), "`{plugin}` needs images, and the data is {self}");
        Ok(())
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Shape::Vector(length) => write!(formatter, "vectors of {length}"),
            Shape::Image { channels: 1, height, width } => write!(formatter, "grey images of {width} × {height}"),
            Shape::Image { height, width, .. } => write!(formatter, "colour images of {width} × {height}"),
        }
    }
}

/// All that a checkpoint keeps of its data, so that sampling needs no data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataInfo {
    /// The shape of a sample.
    pub shape: Shape,
    /// The number of training samples.
    pub count: i64,
    /// How the networks' units map to the data's.
    pub units: Units,
    /// The name of each class.
    pub classes: Vec<String>,
    /// The name of each column.
    pub columns: Vec<String>,
    /// How the files' pixels became bytes.
    #[serde(default)]
    pub pixels: PixelRule,
    /// A hash of the training samples and labels.
    pub fingerprint: String,
}

impl Dataset {
    /// A set of training samples alone.
    pub fn new(samples: Tensor) -> Self {
        Self {
            train: Split { samples, labels: None },
            held_out: None,
            classes: Vec::new(),
            columns: Vec::new(),
            sources: Arc::default(),
            modes: None,
            pixels: PixelRule::default(),
            notes: Vec::new(),
        }
    }

    /// The shape of a sample.
    pub fn shape(&self) -> Shape {
        Shape::of(&self.train.samples)
    }

    /// Summarises the training samples, reading each of them.
    pub fn info(&self) -> Result<DataInfo> {
        let fingerprint = fingerprint(std::iter::once(&self.train.samples).chain(&self.train.labels));
        Ok(DataInfo { fingerprint, ..self.outline()? })
    }

    /// The same with no fingerprint, for which no image need be read.
    pub fn outline(&self) -> Result<DataInfo> {
        let count = self.train.count();
        ensure!(count >= 2, "training needs at least 2 samples, and the data has {count}");
        Ok(DataInfo {
            shape: self.shape(),
            count,
            units: Units::fit(&self.train.samples),
            classes: self.classes.clone(),
            columns: self.columns.clone(),
            pixels: self.pixels,
            fingerprint: String::new(),
        })
    }
}

/// A hash of the tensors' shapes and contents.
pub fn fingerprint<'a>(tensors: impl IntoIterator<Item = &'a Tensor>) -> String {
    const CHUNK: i64 = 1 << 20;
    let mut hasher = blake3::Hasher::new();
    for tensor in tensors {
        hasher.update(format!("{:?}{:?}", tensor.size(), tensor.kind()).as_bytes());
        for chunk in tensor.reshape([-1]).split(CHUNK, 0) {
            hasher.update(&bytes_of(&chunk));
        }
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

/// A copy of a tensor's elements as bytes, in row-major order.
pub fn bytes_of(tensor: &Tensor) -> Vec<u8> {
    let mut bytes = vec![0; tensor.numel() * Kind::elt_size_in_bytes(tensor.kind())];
    tensor.copy_data_u8(&mut bytes, tensor.numel());
    bytes
}
