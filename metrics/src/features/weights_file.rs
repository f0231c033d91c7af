//! Pretrained weights, as people have them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ganzoo_core::eval::Unavailable;
use ganzoo_core::tensor_file::load_tensors;
use ganzoo_download::hub::Weights;
use pytorch_reader::{DType, PytorchReader};

use crate::prelude::*;

/// The file of a model's weights, which is downloaded if it is not here.
pub fn from_hub(weights: Weights) -> Result<PathBuf> {
    let advice = "`eval.features: random` needs no download, but is a poor judge of photos";
    weights.fetch().with_context(|| Unavailable(format!("cannot get the weights of {} ({advice})", weights.model)))
}

/// The f32 tensors of a `.safetensors` file, or of any file that `torch.save` wrote. No code in the file is run.
pub fn read(path: &Path) -> Result<BTreeMap<String, Tensor>> {
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("safetensors")) {
        return Ok(load_tensors(path)?.0.into_iter().filter(|(_, tensor)| tensor.kind() == Kind::Float).collect());
    }
    let read = || -> Result<_> {
        let stored = PytorchReader::new(path)?.into_tensors().into_iter();
        let floats = stored.filter(|(_, tensor)| tensor.dtype() == DType::F32).map(|(name, tensor)| {
            let shape: Vec<i64> = tensor.shape().iter().map(|&size| size as i64).collect();
            Ok((name, Tensor::f_from_data_size(&tensor.read()?, &shape, Kind::Float)?))
        });
        floats.collect()
    };
    read().with_context(|| format!("cannot read {} as PyTorch weights", path.display()))
}
