//! Where each layer's weights lie in the flat buffer.

use ganzoo_torch::RandomSource;
use tch::{Device, Kind, Tensor};

/// How a tensor starts.
#[derive(Clone, Copy, Debug)]
pub enum Init {
    /// This value throughout.
    Constant(f64),
    /// Gaussian, with mean 0 and this deviation.
    Normal(f64),
    /// Uniform within ± this bound.
    Uniform(f64),
}

/// A trained tensor.
#[derive(Clone, Copy, Debug)]
pub struct Param(pub(super) usize);

/// A tensor that a layer updates itself, such as a running mean.
#[derive(Clone, Copy, Debug)]
pub struct Buffer(pub(super) usize);

/// One tensor's place in a flat buffer.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Such as `hidden0.weight`.
    pub name: String,
    /// Its shape, for one chain.
    pub shape: Vec<i64>,
    /// Where it starts.
    pub offset: i64,
    init: Init,
}

impl Slot {
    /// The count of its numbers. It saturates, so that an absurd model is refused instead of overflowing.
    pub fn numel(&self) -> i64 {
        self.shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size))
    }

    /// This tensor within `flat`, whose last axis is the buffer.
    pub fn view(&self, flat: &Tensor) -> Tensor {
        flat.narrow(-1, self.offset, self.numel()).unflatten(-1, &self.shape)
    }
}

/// The tensors of a network, in order.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The trained tensors.
    pub params: Vec<Slot>,
    /// The tensors that layers update themselves.
    pub buffers: Vec<Slot>,
    /// The number of classes that a conditional generator is given, or 0.
    pub classes: i64,
    /// Whether the linear layers and convolutions declared from now on are spectrally normalised.
    pub spectral: bool,
    /// Whether all chains can run as one batched product, with a leading chain axis on every tensor. A model made of
    /// linear layers alone sets this.
    pub stackable: bool,
    /// Whether a GPU can run all chains as one long batch. A model sets this if only the layers of this module read
    /// its weights, and it asks for no layout in memory.
    pub interleavable: bool,
    /// Whether it has batch norm.
    pub has_batch_norm: bool,
    /// Set by a model in which a sample's output depends on the rest of its batch in any other way.
    pub couples_batch: bool,
}

impl Layout {
    /// Whether a sample's output depends on the rest of its batch, in any way.
    pub fn mixes_samples(&self) -> bool {
        self.has_batch_norm || self.couples_batch
    }

    /// Declares a trained tensor.
    pub fn param(&mut self, name: &str, shape: &[i64], init: Init) -> Param {
        Param(push(&mut self.params, name, shape, init))
    }

    /// Declares a tensor that is checkpointed but not trained.
    pub fn buffer(&mut self, name: &str, shape: &[i64], init: Init) -> Buffer {
        Buffer(push(&mut self.buffers, name, shape, init))
    }

    /// The count of trained numbers so far.
    pub fn weight_count(&self) -> i64 {
        end(&self.params)
    }

    /// One chain's first weights and buffers, each flat.
    pub fn initialise(&self, random: &RandomSource) -> (Tensor, Tensor) {
        let flat = |slots: &[Slot]| {
            let mut parts = vec![Tensor::zeros([0], (Kind::Float, Device::Cpu))];
            parts.extend(slots.iter().map(|slot| match slot.init {
                Init::Constant(value) => Tensor::full([slot.numel()], value, (Kind::Float, Device::Cpu)),
                Init::Normal(deviation) => random.normal(&[slot.numel()]) * deviation,
                Init::Uniform(bound) => random.uniform(&[slot.numel()]) * (2.0 * bound) - bound,
            }));
            Tensor::cat(&parts, 0)
        };
        (flat(&self.params), flat(&self.buffers))
    }
}

fn end(slots: &[Slot]) -> i64 {
    slots.last().map_or(0, |slot| slot.offset.saturating_add(slot.numel()))
}

fn push(slots: &mut Vec<Slot>, name: &str, shape: &[i64], init: Init) -> usize {
    slots.push(Slot { name: name.into(), shape: shape.into(), offset: end(slots), init });
    slots.len() - 1
}
