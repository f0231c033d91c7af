//! ResNet-18 (He and others, 2016), frozen at its ImageNet weights.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use ganzoo_core::eval::Unavailable;
use ganzoo_core::nn::{Pass, from_maps, relu, to_maps};
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Device;
use ganzoo_core::tensor_file::load_tensors;
use ganzoo_core::torch::{FrozenFilter, Window};
use ganzoo_core::units::{IMAGENET_DEVIATION, IMAGENET_MEAN};
use ganzoo_download::hub::Weights;

const WEIGHTS: Weights = Weights {
    model: "timm/resnet18.a1_in1k",
    commit: "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    sha256: "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
};
/// The channels after each stage. The first has a quarter of the image's size, and each later one half of the last.
pub const CHANNELS: [i64; 4] = [64, 128, 256, 512];

thread_local! {
    /// A spec's critic is built several times, and all share their weights.
    static LOADED: RefCell<HashMap<(Device, usize), Rc<Backbone>>> = RefCell::default();
}

/// A convolution with its batch norm folded in.
struct Layer {
    filter: FrozenFilter,
    bias: Tensor,
}

impl Layer {
    fn new(tensors: &BTreeMap<String, Tensor>, [conv, norm]: [&str; 2], stride: i64, device: Device) -> Self {
        let statistic = |name: &str| tensors[&format!("{norm}.{name}")].view([-1, 1, 1]);
        let scale = statistic("weight") / (statistic("running_var") + 1e-5).sqrt();
        let filter = &tensors[&format!("{conv}.weight")] * scale.unsqueeze(-1);
        let window = Window::new(stride, filter.size()[2] / 2);
        Self {
            filter: FrozenFilter::new(window, to_maps(&from_maps(&filter).contiguous().to_device(device))),
            bias: (statistic("bias") - statistic("running_mean") * scale).to_device(device),
        }
    }

    fn forward(&self, pass: &Pass, maps: &Tensor) -> Tensor {
        let mut maps = self.filter.convolve(maps);
        maps += pass.cast(&self.bias);
        maps
    }
}

struct Block {
    first: Layer,
    second: Layer,
    shortcut: Option<Layer>,
}

impl Block {
    fn forward(&self, pass: &Pass, maps: Tensor) -> Tensor {
        let mut sum = self.second.forward(pass, &relu(self.first.forward(pass, &maps)));
        sum += self.shortcut.iter().fold(maps, |maps, shortcut| shortcut.forward(pass, &maps));
        relu(sum)
    }
}

pub struct Backbone {
    /// From the networks' units to ImageNet's.
    shift: Tensor,
    scale: Tensor,
    stem: Layer,
    stages: Vec<[Block; 2]>,
}

impl Backbone {
    /// Its first `stages` on `device`. They are downloaded if they are not on this machine.
    pub fn load(stages: usize, device: Device) -> Result<Rc<Self>> {
        if let Some(loaded) = LOADED.with_borrow(|all| all.get(&(device, stages)).cloned()) {
            return Ok(loaded);
        }
        let missing = || {
            let model = WEIGHTS.model;
            Unavailable(format!(
                "the `projected` critic cannot get the weights of {model} (`critic: dcgan` needs none)"
            ))
        };
        let (tensors, _) = load_tensors(&WEIGHTS.fetch().with_context(missing)?)?;
        let loaded = Rc::new(Self::new(&tensors, stages, device));
        LOADED.with_borrow_mut(|all| all.insert((device, stages), loaded.clone()));
        Ok(loaded)
    }

    fn new(tensors: &BTreeMap<String, Tensor>, stages: usize, device: Device) -> Self {
        let block = |stage: usize, index: usize| {
            let stride = if stage > 1 && index == 0 { 2 } else { 1 };
            let layer = |parts: [&str; 2], stride| {
                let [conv, norm] = parts.map(|part| format!("layer{stage}.{index}.{part}"));
                Layer::new(tensors, [&conv, &norm], stride, device)
            };
            let shortcut = (stride > 1).then(|| layer(["downsample.0", "downsample.1"], stride));
            Block { first: layer(["conv1", "bn1"], stride), second: layer(["conv2", "bn2"], 1), shortcut }
        };
        let [mean, deviation] = [IMAGENET_MEAN, IMAGENET_DEVIATION].map(|it| Tensor::from_slice(&it).to_device(device));
        Self {
            shift: (0.5 - mean) / &deviation,
            scale: 0.5 / deviation,
            stem: Layer::new(tensors, ["conv1", "bn1"], 2, device),
            stages: (1..=stages).map(|stage| [block(stage, 0), block(stage, 1)]).collect(),
        }
    }

    /// The maps after each stage, for grey or colour `[N, H, W, C]` images.
    pub fn taps(&self, pass: &Pass, images: &Tensor) -> Vec<Tensor> {
        let maps = to_maps(&self.shift.addcmul(images, &self.scale));
        // The bias and the rectifier commute with the maximum, and have a quarter of the work after it.
        let maps = self.stem.filter.convolve(&pass.cast(&maps)).max_pool2d(3, 2, 1, 1, false);
        let mut maps = relu(maps + pass.cast(&self.stem.bias));
        let tap = |blocks: &[Block; 2]| {
            maps = blocks.iter().fold(maps.shallow_clone(), |maps, block| block.forward(pass, maps));
            maps.shallow_clone()
        };
        self.stages.iter().map(tap).collect()
    }
}
