//! One player's weights, and all that is kept of them.

use std::rc::Rc;

use ganzoo_core::game::Turn;
use tch::{Device, Kind, Tensor};

use crate::spec::{Spec, Train};
use ganzoo_core::nn::{Layout, Network};
use ganzoo_core::random::stream;
use ganzoo_core::sampler::{Keeping, SamplerSpec, ScheduledSampler};
use ganzoo_core::schedule::Schedule;
use ganzoo_core::state::State;

/// The chains of the generator or of the critic.
pub struct Player {
    /// The current weights.
    pub network: Network,
    /// What moves them.
    pub sampler: ScheduledSampler,
    average: Option<Average>,
    kept: Option<Kept>,
}

/// A moving average of the weights.
struct Average {
    weights: Tensor,
    /// What decides its decay.
    train: Train,
}

/// A ring of posterior samples.
struct Kept {
    when: Keeping,
    schedule: Schedule,
    /// The length of the run.
    steps: u64,
    /// `[capacity, chains, P]`.
    weights: Tensor,
    buffers: Tensor,
    /// How many have ever been kept.
    count: Tensor,
}

impl Kept {
    /// Whether the weights after `step` are kept. Cycles share the ring, so that the last does not push out the others.
    fn is_due(&self, step: u64) -> bool {
        let Keeping { burn_in, every, .. } = self.when;
        let has_room = |period: u64| {
            let cycles = self.steps.div_ceil(period).saturating_sub(burn_in / period).max(1);
            let still_to_come = step.next_multiple_of(period).min(self.steps).saturating_sub(step) / every;
            still_to_come < (self.weights.size()[0] as u64 / cycles).max(1)
        };
        step > burn_in
            && (step - burn_in).is_multiple_of(every)
            && self.schedule.samples(step - 1)
            && self.schedule.cycle().is_none_or(has_room)
    }
}

/// The weights that stand for a player: its kept samples, or failing those its average, or its current weights.
pub struct Members {
    /// A row for each member, oldest first. Row `i` comes from chain `i % chains`.
    pub network: Network,
    /// The number of chains.
    pub chains: i64,
    /// Whether the rows are averages, to which the running statistics do not belong.
    pub averaged: bool,
}

impl Player {
    /// Initialises the chains of a player, each from its own stream.
    pub(super) fn new(turn: Turn, layout: &Rc<Layout>, spec: &Spec, state: &State, data_count: i64) -> Self {
        let (chains, sampler) = match turn {
            Turn::Critic => (spec.chains.critic, &*spec.critic_sampler),
            Turn::Generator => (spec.chains.generator, &*spec.sampler),
        };
        let state = state.scope(turn.name());
        let (weights, buffers): (Vec<_>, Vec<_>) = (0..chains)
            .map(|chain| layout.initialise(&stream(spec.seed, &format!("{turn} {chain}"), Device::Cpu)))
            .unzip();
        let weights = state.add("weights", &Tensor::stack(&weights, 0));
        let buffers = state.add("buffers", &Tensor::stack(&buffers, 0));
        let sampler =
            ScheduledSampler::new(sampler, state.scope("sampler"), [chains, layout.weight_count()], data_count);
        Self { network: Network::new(layout.clone(), weights, buffers), sampler, average: None, kept: None }
    }

    /// Keeps the posterior samples that `sampler` asks for, and a moving average if `average` is set.
    pub(super) fn remember(&mut self, spec: &Spec, sampler: &dyn SamplerSpec, state: &State, average: bool) {
        let Network { weights, buffers, .. } = &self.network;
        let is_averaged = average && (spec.train.average > 0.0 || spec.train.half_life.is_some());
        self.average =
            is_averaged.then(|| Average { weights: state.add("average", weights), train: spec.train.clone() });
        self.kept = sampler.keeping().map(|when| {
            let affordable =
                spec.chains.kept_mib.saturating_mul(1 << 20) / (4 * (weights.numel() + buffers.numel()) as u64);
            let capacity = when.most.min(affordable).max(1) as i64;
            let ring = |name: &str, like: &Tensor| {
                state.full(name, &[&[capacity], &like.size()[..]].concat(), 0.0, Kind::Float)
            };
            Kept {
                when,
                schedule: sampler.schedule().clone(),
                steps: spec.train.steps,
                weights: ring("kept.weights", weights),
                buffers: ring("kept.buffers", buffers),
                count: state.full("kept.count", &[], 0.0, Kind::Int64),
            }
        });
    }

    /// Updates the average and the kept samples, once generator step `step` is finished.
    pub(super) fn finish_step(&mut self, step: u64) {
        if let Some(Average { weights, train }) = &mut self.average {
            let _ = weights.lerp_(&self.network.weights, 1.0 - train.decay_at(step));
        }
        if let Some(kept) = self.kept.as_mut().filter(|kept| kept.is_due(step)) {
            // The slot is worked out on the device, since reading the count would stall it.
            let slot = kept.count.remainder(kept.weights.size()[0]).view([1]);
            let _ = kept.weights.index_copy_(0, &slot, &self.network.weights.unsqueeze(0));
            let _ = kept.buffers.index_copy_(0, &slot, &self.network.buffers.unsqueeze(0));
            kept.count += 1;
        }
    }

    /// Has the average start from the current weights.
    pub(super) fn restart_average(&mut self) {
        self.average.iter_mut().for_each(|average| average.weights.copy_(&self.network.weights));
    }

    /// Drops the kept samples if the burn-in lasts until `step` or longer, as it may once a run is extended.
    pub(super) fn drop_early_samples(&mut self, step: u64) {
        if let Some(kept) = self.kept.as_mut().filter(|kept| step <= kept.when.burn_in) {
            let _ = kept.count.zero_();
        }
    }

    /// A copy of the weights that stand for this player.
    pub fn members(&self) -> Members {
        let (layout, chains) = (self.network.layout.clone(), self.network.chains());
        if let Some(kept) = &self.kept
            && let count @ 1.. = kept.count.int64_value(&[])
        {
            let capacity = kept.weights.size()[0];
            let slots: Vec<i64> = ((count - capacity).max(0)..count).map(|index| index % capacity).collect();
            let slots = Tensor::from_slice(&slots).to_device(kept.weights.device());
            let [weights, buffers] =
                [&kept.weights, &kept.buffers].map(|ring| ring.index_select(0, &slots).flatten(0, 1));
            return Members { network: Network::new(layout, weights, buffers), chains, averaged: false };
        }
        let weights = self.average.as_ref().map_or(&self.network.weights, |average| &average.weights);
        let network = Network::new(layout, weights.copy(), self.network.buffers.copy());
        Members { network, chains, averaged: self.average.is_some() }
    }
}
