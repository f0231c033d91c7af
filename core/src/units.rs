//! The map between the data's own units and the networks'.

use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

/// What networks that were trained on ImageNet take from each channel of a pixel in [0, 1].
pub const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
/// What they then divide it by.
pub const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// Networks see pixels in [-1, 1], and each column of a vector with mean 0 and variance 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    /// Bytes.
    Pixels,
    /// A column is `centre + spread × value`. A constant column has a spread of 0, so it comes back exactly.
    Columns {
        /// Each column's mean.
        centre: Vec<f64>,
        /// Each column's root-mean-square deviation.
        spread: Vec<f64>,
    },
}

impl Units {
    /// The units of these samples.
    pub fn fit(samples: &Tensor) -> Self {
        if samples.kind() == Kind::Uint8 {
            return Units::Pixels;
        }
        let first = samples.get(0).to_kind(Kind::Double);
        let (mut sum, mut squares) = (first.zeros_like(), first.zeros_like());
        // Offsets from the first row keep a constant column exact, and a column far from 0 precise.
        for rows in samples.split(rows_per_chunk(samples), 0) {
            let offsets = rows.to_kind(Kind::Double) - &first;
            sum += offsets.sum_dim_intlist(0, false, None);
            squares += offsets.square().sum_dim_intlist(0, false, None);
        }
        let count = samples.size()[0] as f64;
        let offset = sum / count;
        let spread = (squares / count - offset.square()).clamp_min(0.0).sqrt();
        Units::Columns { centre: numbers(&(first + offset)), spread: numbers(&spread) }
    }

    /// Samples as the networks see them: f32, with the same axes.
    pub fn to_network(&self, samples: &Tensor) -> Tensor {
        match self {
            Units::Pixels => samples.to_kind(Kind::Float).g_div_scalar_(127.5).g_sub_scalar_(1.0),
            Units::Columns { centre, spread } => {
                let inverse: Vec<f64> = spread.iter().map(|&s| if s > 0.0 { 1.0 / s } else { 0.0 }).collect();
                let (centre, inverse) = (row(centre, samples), row(&inverse, samples));
                let scale = |rows: &Tensor| ((rows - &centre) * &inverse).to_kind(Kind::Float);
                Tensor::cat(&samples.split(rows_per_chunk(samples), 0).iter().map(scale).collect::<Vec<_>>(), 0)
            }
        }
    }

    /// A network's output in the data's units: uint8 images, or f64 vectors.
    pub fn to_data(&self, output: &Tensor) -> Tensor {
        match self {
            Units::Pixels => ((output + 1.0) * 127.5).round().clamp(0.0, 255.0).to_kind(Kind::Uint8),
            Units::Columns { centre, spread } => {
                output.to_kind(Kind::Double) * row(spread, output) + row(centre, output)
            }
        }
    }

    /// The smallest type that keeps samples distinct: f64 if a column is far from 0 for its spread, as timestamps are.
    pub fn kind(&self) -> Kind {
        let Units::Columns { centre, spread } = self else { return Kind::Uint8 };
        let loses_digits = |(centre, spread): (&f64, &f64)| match spread {
            0.0 => f64::from(*centre as f32) != *centre && centre.abs() > 1e6,
            _ => centre.abs() > 100.0 * spread,
        };
        if centre.iter().zip(spread).any(loses_digits) { Kind::Double } else { Kind::Float }
    }

    /// 1 for each column that varies and 0 for each that is constant, if any is.
    pub fn varying_columns(&self) -> Option<Tensor> {
        let Units::Columns { spread, .. } = self else { return None };
        spread.contains(&0.0).then(|| Tensor::from_slice(spread).gt(0.0).to_kind(Kind::Float))
    }
}

/// Every element of a tensor, on the host.
pub fn numbers(tensor: &Tensor) -> Vec<f64> {
    Vec::try_from(tensor.detach().reshape([-1])).expect("a flat tensor converts to numbers")
}

fn row(values: &[f64], like: &Tensor) -> Tensor {
    Tensor::from_slice(values).to_device(like.device())
}

/// Bounds the f64 copies of a large table.
fn rows_per_chunk(samples: &Tensor) -> i64 {
    ((1 << 20) / samples.size()[1].max(1)).max(1)
}
