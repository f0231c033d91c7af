//! The `ganzoo` command line, with one more command for `scripts/gpu-check`: `agree cuda`, or `agree cpu` as a rehearsal.
//!
//! It trains each case for a few steps on the CPU, eagerly on the device and under replay, and compares the outcomes.

use std::path::Path;
use std::process::ExitCode;

use ganzoo_core::anyhow::{Result, ensure};
use ganzoo_core::data::Dataset;
use ganzoo_core::random::stream;
use ganzoo_core::registry::{self, Kind as PluginKind};
use ganzoo_core::spec::Draft;
use ganzoo_core::tch::{Device, Kind, Tensor};
use ganzoo_core::torch::RandomSource;
use ganzoo_core::train::{Gan, Trainer};

/// The rate falls within these few steps, so that a number frozen in a graph shows.
const BASE: &str = "
data: ring
sampler: {schedule: {type: linear, start: 1, end: 4, floor: 0.1}}
critic_sampler: {schedule: {type: linear, start: 1, end: 4, floor: 0.1}}
train: {steps: 5, batch: 16, critic_steps: 1}
eval: {metrics: []}
";
/// How far two runs may be apart: in the first loss, in any later one, and in where the weights went. Adaptive samplers
/// turn the rounding of a gradient near 0 into a whole step, so only the first can be tight.
const LIMITS: [f64; 3] = [1e-4, 1e-2, 0.1];

struct Case {
    images: bool,
    settings: Vec<String>,
}

struct Outcome {
    losses: Vec<f64>,
    /// Each player's weights at the end, less those at the start.
    moves: [Tensor; 2],
}

type MakeStream = fn(u64, Device) -> RandomSource;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [command, device] if command == "agree" => agree(device),
        _ => return ganzoo::main(),
    };
    outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn agree(device: &str) -> Result<()> {
    let (device, cases) = (ganzoo_core::device::choose(device)?, cases());
    ganzoo_core::device::use_threads(1);
    let [host, own]: [MakeStream; 2] = [RandomSource::on_host, RandomSource::on_device];
    let mut failures = 0;
    for case in &cases {
        // A rehearsal has no other hardware to round differently, so it nudges the weights by as much.
        let nudge = if device.is_cuda() { 0.0 } else { 1e-7 };
        let eager = gaps(&case.train(Device::Cpu, host, false, 0.0)?, &case.train(device, host, false, nudge)?);
        let replay = gaps(&case.train(device, own, false, 0.0)?, &case.train(device, own, true, nudge)?);
        let passes = within_limits(eager) && within_limits(replay);
        failures += usize::from(!passes);
        let [eager, replay] = [eager, replay].map(|gaps| gaps.map(|gap| format!("{gap:.0e}")).join(" "));
        let verdict = if passes { "ok" } else { "FAILED" };
        println!("{verdict:6} eager {eager:15} replay {replay:15} {}", case.settings.join(" "));
    }
    let frozen =
        Case { images: false, settings: [&cases[0].settings[..], &["sampler.schedule=constant".into()]].concat() };
    let control = gaps(&cases[0].train(device, own, false, 0.0)?, &frozen.train(device, own, false, 0.0)?);
    ensure!(!within_limits(control), "the limits are too loose to notice a frozen schedule");
    ensure!(failures == 0, "{failures} of {} cases are further apart than {LIMITS:?}", cases.len());
    println!("all {} cases agree", cases.len());
    Ok(())
}

fn cases() -> Vec<Case> {
    let names = |kind| registry::entries(kind).into_iter().map(|entry| entry.name);
    let case = |images, settings: &str| Case { images, settings: settings.split(' ').map(String::from).collect() };
    // On deep networks an adaptive sampler magnifies rounding past any useful limit.
    let dcgan = "generator=dcgan generator.width=8 critic=dcgan critic.width=8 \
        sampler.type=sgd sampler.lr=1e-3 critic_sampler.type=sgd critic_sampler.lr=1e-3";
    let mut cases = Vec::new();
    for objective in names(PluginKind::Objective) {
        let pair = |sampler| case(false, &format!("objective={objective} sampler.type={sampler}"));
        cases.extend(names(PluginKind::Sampler).map(pair));
        cases.push(case(true, &format!("objective={objective} {dcgan} critic.norm=layer")));
    }
    let others = [
        "objective=fisher critic.norm=batch chains.generator=2 chains.critic=2",
        "objective=relativistic critic.norm=none regularizers=[r1,r2,lecam] augment=[diffaugment,warp]",
        "objective=hinge critic.norm=spectral labels.head=projection generator.norm=conditional-batch",
        "objective=fisher critic=conv-ssl critic.width=8 labels.head=k-plus-one labels.count=9 speed.resident_mib=0",
        "objective=wgan-gp generator=resnet generator.width=8 critic=resnet critic.width=8 critic.norm=layer",
    ];
    cases.extend(others.map(|settings| case(true, &format!("{dcgan} {settings}"))));
    cases.push(case(false, "objective=standard labels.head=fake-class labels.conditional=true train.critic_steps=3"));
    cases
}

impl Case {
    fn data(&self) -> Dataset {
        let random = stream(0, "check", Device::Cpu);
        let pixels = || (random.uniform(&[60, 16, 16, 3]) * 256.0).to_kind(Kind::Uint8);
        let mut data = Dataset::new(if self.images { pixels() } else { random.normal(&[60, 2]) });
        data.train.labels = Some(Tensor::arange(60, (Kind::Int64, Device::Cpu)).remainder(3));
        data.classes = ["a", "b", "c"].map(String::from).into();
        data
    }

    fn train(&self, device: Device, streams: MakeStream, graphs: bool, nudge: f64) -> Result<Outcome> {
        let (mut draft, data) = (Draft::parse(BASE, "check", Path::new(""))?, self.data());
        let speed = format!("speed={{graphs: {graphs}, precision: f32}}");
        self.settings.iter().chain([&speed]).try_for_each(|setting| draft.set(setting))?;
        let gan = Gan::new(draft.resolve(&data)?, data.info()?, device)?;
        let mut weights = [&gan.generators, &gan.critics.player].map(|player| player.network.weights.shallow_clone());
        for own in &mut weights {
            *own += stream(0, "nudge", device).normal(&own.size()) * &*own * nudge;
        }
        let on_host = |own: &Tensor| own.to_device(Device::Cpu).to_kind(Kind::Double);
        let start = weights.each_ref().map(on_host);

        let (mut trainer, mut losses) = (Trainer::with_streams(gan, &data, streams)?, Vec::new());
        while trainer.gan.step < trainer.gan.spec.train.steps {
            trainer.step();
            let logs = trainer.take_logs()?;
            losses.extend([logs["critic/loss"], logs["generator/loss"]]);
        }
        Ok(Outcome { losses, moves: [0, 1].map(|player| on_host(&weights[player]) - &start[player]) })
    }
}

/// The three distances that [`LIMITS`] bounds.
fn gaps(a: &Outcome, b: &Outcome) -> [f64; 3] {
    let losses: Vec<f64> = a.losses.iter().zip(&b.losses).map(|(x, y)| (x - y).abs() / x.abs().max(1.0)).collect();
    let moves =
        a.moves.iter().zip(&b.moves).map(|(x, y)| ((x - y).norm() / x.norm().clamp_min(1e-30)).double_value(&[]));
    [losses[0], losses.iter().copied().fold(0.0, f64::max), moves.fold(0.0, f64::max)]
}

fn within_limits(gaps: [f64; 3]) -> bool {
    gaps.iter().zip(LIMITS).all(|(gap, limit)| *gap <= limit)
}
