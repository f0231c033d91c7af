//! The named tensors that hold all that changes in a run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use tch::{Device, Kind, Tensor};

/// Hands out tensors that are checkpointed by name. They are only ever changed in place, so their addresses hold under
/// graph replay.
#[derive(Clone)]
pub struct State {
    prefix: String,
    device: Device,
    tensors: Rc<RefCell<BTreeMap<String, Tensor>>>,
}

impl State {
    /// An empty state on `device`.
    pub fn new(device: Device) -> Self {
        Self { prefix: String::new(), device, tensors: Rc::default() }
    }

    /// The same state, with `name.` before the names of new tensors.
    pub fn scope(&self, name: &str) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), ..self.clone() }
    }

    /// Where the tensors live.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Registers a tensor that starts as a copy of `initial`.
    pub fn add(&self, name: &str, initial: &Tensor) -> Tensor {
        let mut tensor = Tensor::empty(initial.size(), (initial.kind(), self.device));
        tensor.copy_(initial);
        let name = format!("{}{name}", self.prefix);
        let earlier = self.tensors.borrow_mut().insert(name.clone(), tensor.shallow_clone());
        assert!(earlier.is_none(), "two tensors of the state are both named `{name}`");
        tensor
    }

    /// Registers a tensor filled with `value`.
    pub fn full(&self, name: &str, shape: &[i64], value: f64, kind: Kind) -> Tensor {
        self.add(name, &Tensor::scalar_tensor(value, (kind, Device::Cpu)).expand(shape, false))
    }

    /// Every tensor, by full name. They share their storage with the state.
    pub fn tensors(&self) -> BTreeMap<String, Tensor> {
        self.tensors.borrow().iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone())).collect()
    }

    /// A copy of every tensor.
    pub fn snapshot(&self) -> BTreeMap<String, Tensor> {
        self.tensors.borrow().iter().map(|(name, tensor)| (name.clone(), tensor.copy())).collect()
    }

    /// Overwrites every tensor with the one of its name in `saved`.
    pub fn restore(&self, saved: &BTreeMap<String, Tensor>) -> Result<()> {
        for (name, mut tensor) in self.tensors() {
            let source = saved.get(&name).with_context(|| format!("the checkpoint has no tensor `{name}`"))?;
            let (found, needed) = (source.size(), tensor.size());
            ensure!(found == needed, "the checkpoint's `{name}` has shape {found:?}, and the spec needs {needed:?}");
            tensor.copy_(source);
        }
        Ok(())
    }
}
