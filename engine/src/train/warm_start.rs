//! Starting a run from the networks of another.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ganzoo_core::game::Turn;
use ganzoo_core::nn::{Layout, Network, Slot};
use tch::Tensor;

use super::{CriticModel, Ensemble, Gan, GeneratorModel, class_count};

/// A player's tensors, with what is known of their classes.
struct Tensors<'a> {
    layout: Rc<Layout>,
    /// The same network with one more class, which shows the axis that a tensor has them on.
    wider: Rc<Layout>,
    classes: &'a [String],
}

impl<'a> Tensors<'a> {
    fn of(gan: &'a Gan, turn: Turn) -> Result<Self> {
        let (spec, shape, count) = (&gan.spec, gan.data.shape, class_count(&gan.spec, &gan.data.classes));
        let wider = match turn {
            Turn::Critic => CriticModel::new(spec, shape, count + 1)?.layout,
            Turn::Generator => GeneratorModel::new(spec, shape, count + 1)?.layout,
        };
        Ok(Self { layout: gan.player(turn).network.layout.clone(), wider, classes: &gan.data.classes })
    }

    /// The tensor of this name in one chain of `network`, and its axis of classes, which ends with one entry for each.
    fn find(&self, name: &str, network: &Network) -> Option<(Tensor, Option<i64>)> {
        let named = |slots: &[Slot]| slots.iter().find(|slot| slot.name == name).cloned();
        let param = named(&self.layout.params).map(|slot| (slot, &network.weights));
        let (slot, flat) = param.or_else(|| Some((named(&self.layout.buffers)?, &network.buffers)))?;
        let wider = named(&self.wider.params).or_else(|| named(&self.wider.buffers));
        let axis = wider.and_then(|wider| slot.shape.iter().zip(&wider.shape).position(|(own, wider)| own != wider));
        Some((slot.view(&flat.get(0)), axis.map(|axis| axis as i64)))
    }

    /// Parts `tensor` into what all classes share, and what each has of its own.
    fn split(&self, tensor: &Tensor, axis: i64) -> [Tensor; 2] {
        let shared = tensor.size()[axis as usize] - self.classes.len() as i64;
        [tensor.slice(axis, 0, shared, 1), tensor.slice(axis, shared, None, 1)]
    }
}

/// Fills the tensor `name` of one chain of `own` from `other`, if that fits.
///
/// A class keeps its weights if `other` has one of its name, and otherwise gets the mean of those classes.
fn fill(name: &str, own: (&Tensors, &Network), other: (&Tensors, &Network)) -> Option<()> {
    let ((mut target, target_axis), (source, source_axis)) = (own.0.find(name, own.1)?, other.0.find(name, other.1)?);
    let taken = match (source_axis, target_axis) {
        (None, None) => source,
        (None, Some(axis)) => match own.0.split(&target, axis) {
            [shared, _] if shared.numel() == 0 => source.f_expand_as(&target).ok()?,
            [_, fresh] => Tensor::f_cat(&[source, fresh], axis).ok()?,
        },
        (Some(axis), None) => match other.0.split(&source, axis) {
            [shared, each] if shared.numel() == 0 => each.mean_dim(axis, false, None),
            [shared, _] => shared,
        },
        (Some(axis), Some(_)) => {
            let [shared, each] = other.0.split(&source, axis);
            let of_class = |class: &String| match other.0.classes.iter().position(|known| known == class) {
                Some(index) => each.narrow(axis, index as i64, 1),
                None => each.mean_dim(axis, true, None),
            };
            Tensor::cat(&std::iter::once(shared).chain(own.0.classes.iter().map(of_class)).collect::<Vec<_>>(), axis)
        }
    };
    (taken.size() == target.size()).then(|| target.copy_(&taken))
}

impl Gan {
    /// Takes every tensor of the networks of `earlier` that fits, and says what it took. The samplers start afresh.
    pub fn start_from(&mut self, earlier: &Gan) -> Result<Vec<String>> {
        let (kinds, guard) = (|gan: &Gan| [gan.spec.critic.name(), gan.spec.generator.name()], tch::no_grad_guard());
        let critics = (0..earlier.spec.chains.critic).map(|chain| earlier.critics.network.chain(chain)).collect();
        // Those that drew its samples, of which the newest come last.
        let mut generators: Vec<Network> = Ensemble::of(earlier).members.into_iter().map(|(_, it)| it).collect();
        let generators = generators.split_off(generators.len() - earlier.spec.chains.generator as usize);

        let (mut notes, mut has_taken) = (Vec::new(), false);
        for (turn, sources) in [(Turn::Generator, generators), (Turn::Critic, critics)] {
            let [own, other] = [self, earlier].map(|gan| kinds(gan)[turn as usize]);
            if own != other {
                notes.push(format!("the {turn} is new, since it is `{own}` here and `{other}` there"));
                continue;
            }
            let left = self.take(turn, earlier, &sources)?;
            let all = self.player(turn).network.layout.params.len();
            has_taken |= left.len() < all;
            notes.push(match left.len() {
                0 => format!("the {turn} took all {all} tensors"),
                new => format!("the {turn} took {} of {all} tensors; these are new: {}", all - new, left.join(", ")),
            });
            self.player_mut(turn).restart_average();
        }
        drop(guard);
        ensure!(has_taken, "none of its weights fit this run's networks: {}", notes.join("; "));
        let is_new = |class: &&String| earlier.spec.labels.is_none() || !earlier.data.classes.contains(class);
        let new: Vec<&str> = self.data.classes.iter().filter(is_new).map(String::as_str).collect();
        if self.spec.labels.is_some() && !new.is_empty() {
            notes.push(format!("these classes are new: {}", new.join(", ")));
        }
        Ok(notes)
    }

    /// Fills a player's chains from `sources` in turn, and gives the names of the weights that did not fit.
    fn take(&self, turn: Turn, earlier: &Gan, sources: &[Network]) -> Result<Vec<String>> {
        let (own, other) = (Tensors::of(self, turn)?, Tensors::of(earlier, turn)?);
        let (network, mut left) = (&self.player(turn).network, Vec::new());
        for (chain, source) in (0..network.chains()).zip(sources.iter().cycle()) {
            let target = network.chain(chain);
            left.clear();
            for (index, slot) in own.layout.params.iter().chain(&own.layout.buffers).enumerate() {
                if fill(&slot.name, (&own, &target), (&other, source)).is_none() && index < own.layout.params.len() {
                    left.push(slot.name.clone());
                }
            }
        }
        Ok(left)
    }
}
