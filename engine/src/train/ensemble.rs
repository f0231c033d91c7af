//! Drawing samples from a trained run.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ganzoo_torch::Transfer;
use tch::{Device, Kind, Tensor};

use super::gan::draw_classes;
use super::{Gan, GeneratorModel};
use ganzoo_core::data::Shape;
use ganzoo_core::game::one_hot;
use ganzoo_core::nn::{Mode, Network};
use ganzoo_core::random::stream;
use ganzoo_core::units::Units;

/// Batches over which an average's running statistics are measured.
const CALIBRATION_BATCHES: i64 = 16;
/// The most numbers and the most samples in one pass. A CPU's fit its cache, and a GPU's keep it busy.
const CPU_PASS: (i64, i64) = (1 << 17, 1 << 10);
const GPU_PASS: (i64, i64) = (LARGEST_PASS, 1 << 16);
const LARGEST_PASS: i64 = 1 << 22;

/// The generators that stand for a run: its kept posterior samples, or each chain's average.
pub struct Ensemble {
    /// Their architecture.
    pub model: Rc<GeneratorModel>,
    /// Each member's chain and weights, oldest first.
    pub members: Vec<(i64, Network)>,
    /// How their output maps to the data.
    pub units: Units,
    /// How far samples are from the typical one, as a share of how far they would be.
    pub truncation: f64,
    shape: Shape,
    class_bounds: Option<Tensor>,
    device: Device,
}

/// Samples, and where each came from. All are on the CPU.
pub struct Draw {
    /// In the data's units: uint8 `[N, H, W, C]`, or f64 `[N, D]`.
    pub samples: Tensor,
    /// Each sample's chain, as i64 `[N]`.
    pub chains: Tensor,
}

impl Ensemble {
    /// A copy of the generators of `gan`.
    pub fn of(gan: &Gan) -> Self {
        let (model, device) = (gan.model.clone(), gan.state.device());
        let members = gan.generators.members();
        if members.averaged && !model.layout.buffers.is_empty() {
            let _guard = tch::no_grad_guard();
            let (random, batch) = (stream(gan.spec.seed, "calibration", device), gan.spec.train.batch);
            for count in 1..=CALIBRATION_BATCHES {
                let mode = Mode { tracking: Some(1.0 / count as f64), ..Mode::train(&random, Kind::Float) };
                let classes = gan.class_bounds.as_ref().map(|bounds| draw_classes(bounds, &[1, batch], &random));
                let _ =
                    model.generate(&members.network, mode, &random.normal(&[1, batch, model.latent]), classes.as_ref());
            }
        }
        Self {
            members: (0..members.network.chains())
                .map(|row| (row % members.chains, members.network.chain(row)))
                .collect(),
            units: gan.data.units.clone(),
            truncation: 1.0,
            shape: gan.data.shape,
            class_bounds: gan.class_bounds.as_ref().map(|bounds| bounds.to_device(Device::Cpu)),
            model,
            device,
        }
    }

    /// The members of one chain.
    pub fn chain(&self, chain: i64) -> Result<Self> {
        let last = self.members.iter().map(|(chain, _)| *chain).max().unwrap_or(0);
        ensure!((0..=last).contains(&chain), "there is no chain {chain}: this run has chains 0 to {last}");
        let members = self.members.iter().filter(|(own, _)| *own == chain).map(|(_, member)| (chain, member.chain(0)));
        Ok(Self {
            model: self.model.clone(),
            members: members.collect(),
            units: self.units.clone(),
            class_bounds: self.class_bounds.as_ref().map(Tensor::shallow_clone),
            ..*self
        })
    }

    /// `count` latents, which depend only on `seed`.
    pub fn latents(&self, count: i64, seed: u64) -> Tensor {
        stream(seed, "sample latents", Device::Cpu).normal(&[count, self.model.latent])
    }

    /// `count` class indices in the data's shares, if the generator is conditional.
    pub fn classes(&self, count: i64, seed: u64) -> Option<Tensor> {
        let random = stream(seed, "sample classes", Device::Cpu);
        self.class_bounds.as_ref().map(|bounds| draw_classes(bounds, &[count], &random).argmax(-1, false))
    }

    /// `count` independent samples.
    pub fn sample(&self, count: i64, seed: u64) -> Draw {
        self.generate(&self.latents(count, seed), self.classes(count, seed).as_ref())
    }

    /// Which member makes the sample of each latent. It comes from the low digits of the latent's first number, so that
    /// a latent gives the same sample in any batch.
    pub fn member_of(&self, latents: &Tensor) -> Tensor {
        (latents.select(1, 0).abs() * 1_048_576.0).to_kind(Kind::Int64).remainder(self.members.len() as i64)
    }

    /// The samples of f32 `[N, latent]` latents and, if the generator is conditional, i64 `[N]` classes.
    pub fn generate(&self, latents: &Tensor, classes: Option<&Tensor>) -> Draw {
        self.generate_by(&self.member_of(latents), latents, classes)
    }

    /// The same, by the members that i64 `[N]` `owners` name.
    pub fn generate_by(&self, owners: &Tensor, latents: &Tensor, classes: Option<&Tensor>) -> Draw {
        let _guard = tch::no_grad_guard();
        let kind = if self.shape.is_image() { Kind::Uint8 } else { Kind::Double };
        let mut samples = Tensor::empty([&latents.size()[..1], &self.shape.dims()].concat(), (kind, Device::Cpu));
        let (most_numbers, most_samples) = if self.device.is_cuda() { GPU_PASS } else { CPU_PASS };
        let fewest = (LARGEST_PASS / self.shape.numel()).clamp(1, 16);
        let per_pass = (most_numbers / self.shape.numel()).clamp(fewest, most_samples);
        let mut store = |(rows, output): (Tensor, Transfer)| {
            let output = if self.shape.is_image() { output.wait() } else { self.units.to_data(&output.wait()) };
            let _ = samples.index_copy_(0, &rows, &output);
        };
        // One pass is stored while a GPU works on the next.
        let mut last = None;
        for (index, (_, member)) in (0..).zip(&self.members) {
            let own = owners.eq(index).nonzero().view([-1]);
            for rows in own.split(per_pass, 0).into_iter().filter(|rows| rows.numel() > 0) {
                ganzoo_core::interrupt::poll();
                let pick =
                    |all: &Tensor| Transfer::start(&all.index_select(0, &rows).unsqueeze(0), self.device).queued();
                let classes = classes.map(|classes| one_hot(&pick(classes), self.model.layout.classes));
                let output = self
                    .model
                    .generate_truncated(member, &pick(latents), classes.as_ref(), self.truncation)
                    .squeeze_dim(0);
                // Pixels travel as bytes.
                let output = if self.shape.is_image() { self.units.to_data(&output) } else { output };
                last.replace((rows, Transfer::start(&output, Device::Cpu))).map(&mut store);
            }
        }
        last.map(store);
        let chains: Vec<i64> = self.members.iter().map(|(chain, _)| *chain).collect();
        Draw { samples, chains: Tensor::from_slice(&chains).index_select(0, owners) }
    }
}
