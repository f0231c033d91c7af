//! A few steps on the CPU, eagerly on the GPU, and under replay.

use ganzoo_core::anyhow::{Result, ensure};
use ganzoo_core::tch::{Device, Tensor};
use ganzoo_engine::train::{Gan, Trainer};

use crate::cases::{self, Case};
use crate::table::{Table, gap, skip_if_unavailable};

/// How far two runs may be apart.
#[derive(Clone, Copy)]
struct Limits {
    first_loss: f64,
    losses: f64,
    moves: f64,
}

/// Adaptive samplers turn the rounding of a gradient near 0 into a whole step, so only the first loss can be tight.
const EXACT: Limits = Limits { first_loss: 1e-4, losses: 1e-2, moves: 0.1 };
const ROUNDED: Limits = Limits { first_loss: 5e-2, losses: 5e-2, moves: 0.5 };

struct Outcome {
    losses: Tensor,
    /// Each player's weights and running statistics at the end, less those at the start.
    moves: Vec<(String, Tensor)>,
}

pub fn check(table: &mut Table, gpu: Device) {
    let cases = cases::all();
    for case in &cases {
        table.run("training against the CPU", &case.name(), || {
            let case = case.with("speed.host_random=true speed.graphs=false");
            train(&case, Device::Cpu)?.compare(&train(&case, gpu)?, EXACT)
        });
    }
    for case in &cases {
        table.run("replay against eager", &case.name(), || {
            train(&case.with("speed.graphs=false"), gpu)?.compare(&train(&case.with("speed.graphs=true"), gpu)?, EXACT)
        });
    }
    table.run("replay against eager", "the limits notice a frozen rate", || {
        let falling = Case::on_vectors("objective=standard");
        let frozen = train(&falling.with("sampler.schedule=constant"), gpu)?;
        ensure!(train(&falling, gpu)?.compare(&frozen, EXACT).is_err(), "they are too loose");
        Ok(0.0)
    });
    for settings in [
        "objective=standard",
        "objective=standard critic.norm=layer regularizers=[r1]",
        "objective=standard chains.generator=4",
    ] {
        for precision in ["tf32", "bf16"] {
            let exact = Case::on_images(settings);
            let rounded = exact.with(&format!("speed.precision={precision} speed.graphs=true"));
            table.run("TF32 and bf16 against f32", &rounded.name(), || {
                train(&exact, gpu)?.compare(&train(&rounded, gpu)?, ROUNDED)
            });
        }
    }
}

fn train(case: &Case, device: Device) -> Result<Outcome> {
    let (spec, data) = case.load()?;
    let gan = Gan::new(spec.clone(), data.info()?, device)?;
    gan.critic_model.load(device).map_err(skip_if_unavailable)?;
    let (start, mut trainer) = (gan.state.snapshot(), Trainer::new(gan, &data)?);
    let was_to_replay = spec.speed.graphs == Some(true);
    ensure!(
        trainer.replays() == was_to_replay,
        "it was not replayed, since {}",
        trainer.obstacle().unwrap_or_default()
    );

    let mut losses = Vec::new();
    while trainer.gan.step < spec.train.steps {
        trainer.step();
        let logs = trainer.take_logs()?;
        losses.extend([logs["critic/loss"], logs["generator/loss"]]);
    }
    let end = trainer.gan.state.tensors();
    let names = ["generator.weights", "generator.buffers", "critic.weights", "critic.buffers"];
    let moves = names.map(|name| (format!("the change in `{name}`"), &end[name] - &start[name]));
    Ok(Outcome { losses: Tensor::from_slice(&losses), moves: moves.into() })
}

impl Outcome {
    fn compare(&self, other: &Outcome, limits: Limits) -> Result<f64> {
        let first = gap("the first loss", &self.losses.get(0), &other.losses.get(0), 1.0, limits.first_loss)?;
        let mut closest = first.max(gap("the loss", &self.losses, &other.losses, 1.0, limits.losses)?);
        for ((name, own), (_, others)) in self.moves.iter().zip(&other.moves) {
            closest = closest.max(gap(name, own, others, 1e-30, limits.moves)?);
        }
        Ok(closest)
    }
}
