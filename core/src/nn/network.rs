//! A layout bound to the weights of its chains.

use std::rc::Rc;

use tch::Tensor;

use super::interleaving::Interleaving;
use super::{Layout, Mode, Pass, Slot};

/// Up to this many batches, a batch norm for each takes no more launches than interleaving them, and keeps channels last.
const FEW_BATCHES: i64 = 3;

/// Runs a model on every chain, and gathers its gradient.
pub struct Network {
    /// The tensors within a chain.
    pub layout: Rc<Layout>,
    /// `[chains, P]`.
    pub weights: Tensor,
    /// `[chains, Q]`.
    pub buffers: Tensor,
    /// One for each chain, or one for all if they are stacked.
    views: Vec<Views>,
    chains: i64,
}

struct Views {
    params: Vec<Tensor>,
    buffers: Vec<Tensor>,
}

impl Network {
    /// Binds `layout` to these tensors, whose storage it shares.
    pub fn new(layout: Rc<Layout>, weights: Tensor, buffers: Tensor) -> Self {
        let chains = weights.size()[0];
        let views = |weights: &Tensor, buffers: &Tensor| {
            let leaf = |slot: &Slot| slot.view(weights).detach().set_requires_grad(true);
            Views {
                params: layout.params.iter().map(leaf).collect(),
                buffers: layout.buffers.iter().map(|slot| slot.view(buffers).data()).collect(),
            }
        };
        let views = if (layout.stackable || interleaves(&layout, &weights)) && chains > 1 {
            vec![views(&weights, &buffers)]
        } else {
            (0..chains).map(|chain| views(&weights.get(chain), &buffers.get(chain))).collect()
        };
        Self { layout, weights, buffers, views, chains }
    }

    /// The number of chains.
    pub fn chains(&self) -> i64 {
        self.chains
    }

    /// Row `index` alone, as a network of one chain.
    pub fn chain(&self, index: i64) -> Self {
        Self::new(self.layout.clone(), self.weights.narrow(0, index, 1), self.buffers.narrow(0, index, 1))
    }

    /// Calls `forward` for every chain. `input` and `classes` are `[chains, N, ...]`, or `[1, N, ...]` if all chains
    /// share them, and each output is `[chains, N, ...]`.
    pub fn run(
        &self,
        mode: Mode,
        input: &Tensor,
        classes: Option<&Tensor>,
        forward: impl Fn(&Pass, &Tensor) -> Vec<Tensor>,
    ) -> Vec<Tensor> {
        let interleaving = self.interleaving(mode);
        let call = |views: &Views, input: &Tensor, classes: Option<&Tensor>| {
            forward(&Pass { mode, classes, params: &views.params, buffers: &views.buffers, interleaving }, input)
        };
        let for_each_chain = |shared: &Tensor| shared.expand([&[self.chains], &shared.size()[1..]].concat(), false);
        if let Some(interleaving) = interleaving {
            let merge = |tensor: &Tensor| interleaving.merge(&for_each_chain(tensor));
            let outputs = call(&self.views[0], &merge(input), classes.map(merge).as_ref());
            return outputs.iter().map(|output| interleaving.separate(output)).collect();
        }
        if self.chains == 1 {
            let outputs = call(&self.views[0], &input.squeeze_dim(0), classes.map(|c| c.squeeze_dim(0)).as_ref());
            return outputs.iter().map(|output| output.unsqueeze(0)).collect();
        }
        let (input, classes) = (for_each_chain(input), classes.map(for_each_chain));
        if let [stacked] = &self.views[..] {
            return call(stacked, &input, classes.as_ref());
        }
        let outputs: Vec<_> = (0..)
            .zip(self.views.iter().zip(input.unbind(0)))
            .map(|(chain, (views, input))| call(views, &input, classes.as_ref().map(|c| c.get(chain)).as_ref()))
            .collect();
        let stack = |index: usize| Tensor::stack(&outputs.iter().map(|chain| &chain[index]).collect::<Vec<_>>(), 0);
        (0..outputs[0].len()).map(stack).collect()
    }

    /// What `read` makes of each chain's weights, as `[chains, ...]`.
    pub fn read(&self, mode: Mode, read: impl Fn(&Pass) -> Tensor) -> Tensor {
        let of = |views: &Views| {
            read(&Pass { mode, classes: None, params: &views.params, buffers: &views.buffers, interleaving: None })
        };
        match &self.views[..] {
            [stacked] if self.chains > 1 => of(stacked),
            each => Tensor::stack(&each.iter().map(of).collect::<Vec<_>>(), 0),
        }
    }

    fn interleaving(&self, mode: Mode) -> Option<Interleaving> {
        let batches = if self.layout.has_batch_norm && mode.training.is_some() { mode.batches } else { 1 };
        let gains = self.chains > 1 || batches > FEW_BATCHES;
        (gains && interleaves(&self.layout, &self.weights)).then_some(Interleaving { chains: self.chains, batches })
    }

    /// The gradient of the scalar `loss`, as `[chains, P]`. `keep_graph` allows another call on the same passes.
    pub fn gradient(&self, loss: &Tensor, keep_graph: bool) -> Tensor {
        if !loss.requires_grad() {
            return self.weights.zeros_like();
        }
        let leaves: Vec<&Tensor> = self.views.iter().flat_map(|views| &views.params).collect();
        let rows = self.chains / self.views.len() as i64;
        let parts: Vec<Tensor> = (Tensor::run_backward(&[loss], &leaves, keep_graph, false).into_iter().zip(&leaves))
            .map(|(part, leaf)| if part.defined() { part } else { leaf.zeros_like() }.reshape([rows, -1]))
            .collect();
        Tensor::cat(&parts, 1).view([self.chains, -1])
    }
}

/// A CPU has no launches to save, and its kernels want the channels last.
fn interleaves(layout: &Layout, weights: &Tensor) -> bool {
    layout.interleavable && !layout.stackable && !layout.couples_batch && weights.device().is_cuda()
}
