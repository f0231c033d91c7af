//! `ganzoo eval`: scores a run, or any two sets of samples.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ganzoo_core::data::Dataset;
use ganzoo_engine::device;
use ganzoo_engine::evaluator::{self, Evaluator};
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::EvalSpec;
use serde_json::{Value, json};

use crate::specs::{Overrides, noted};
use ganzoo_engine::run::RunFolder;
use ganzoo_engine::sample;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ganzoo eval runs/first
  ganzoo eval runs/first -n 10000 --metrics fid,precision,recall --set eval.split=held-out
  ganzoo eval --real photos --fake fakes --features inception-2015 --weights pt_inception-2015-12-05-6726825d.pth
  ganzoo eval --real a.npy --fake b.npy --json")]
pub struct Args {
    /// The run's folder
    #[arg(required_unless_present = "fake", conflicts_with = "fake")]
    dir: Option<PathBuf>,
    /// The real samples [default for a run: its data]
    #[arg(long, value_name = "A")]
    real: Option<PathBuf>,
    /// The samples to score, in place of a run's
    #[arg(long, value_name = "B", requires = "real")]
    fake: Option<PathBuf>,
    /// What to measure [default: the run's metrics, or fid,kid,precision,recall,density,coverage,copied, and is if the network classifies]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    metrics: Vec<String>,
    /// The feature network, from `ganzoo list features`
    #[arg(long, value_name = "NAME")]
    features: Option<String>,
    /// The file of the feature network's weights
    #[arg(long, value_name = "FILE", requires = "features")]
    weights: Option<String>,
    /// How many samples to draw from the run [default: its eval.samples]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "fake")]
    samples: Option<i64>,
    /// The seed of the latents [default: the run's]
    #[arg(long, conflicts_with = "fake")]
    seed: Option<u64>,
    /// Score this chain alone, counting from 0
    #[arg(long, value_name = "K", conflicts_with = "fake")]
    chain: Option<i64>,
    /// Where samples, features and scores are computed: auto, cpu, cuda or cuda:N [default: auto]
    #[arg(long)]
    device: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

type Scores = BTreeMap<String, f64>;

pub fn run(args: Args) -> Result<()> {
    let (scores, protocol) = match (&args.dir, &args.real, &args.fake) {
        (Some(dir), ..) => score_run(&args, dir)?,
        (None, Some(real), Some(fake)) => score_sets(&args, real, fake)?,
        _ => unreachable!("clap asks for a run or for two sets"),
    };
    if args.json {
        let mut all = json!(scores);
        all["protocol"] = protocol;
        println!("{all:#}");
        return Ok(());
    }
    let lines = scores.into_iter().map(|(name, value)| match value != 0.0 && value.abs() < 1e-3 {
        true => format!("{name}: {value:.3e}\n"),
        false => format!("{name}: {}\n", (value * 1e6).round() / 1e6),
    });
    let text = lines.collect::<String>() + &serde_saphyr::to_string(&json!({"protocol": protocol}))?;
    print!("{text}");
    Ok(())
}

fn score_run(args: &Args, dir: &Path) -> Result<(Scores, Value)> {
    let gan = RunFolder::open(dir)?.gan(args.device.as_deref())?;
    let stored = ganzoo_engine::run::stored::relocated(&gan.spec, dir)?;
    let spec = args.spec(json!(stored.eval))?;
    sample::check_count(&gan, spec.samples, "ask for fewer with -n")?;
    let ensemble = sample::generators(&gan, args.chain)?;

    let real = match &args.real {
        Some(path) => noted(ganzoo_data::open_for(path, &gan.data)?),
        None => noted(stored.data.load().context("cannot load the run's data; if it has moved, name it with --real")?),
    };
    ensure!(
        args.real.is_some() || real.info()?.fingerprint == gan.data.fingerprint,
        "the data has changed since this run trained on it; to score against it as it is now, name it with --real"
    );
    let evaluator = args.evaluator(spec, &real)?;
    let mut protocol = evaluator.protocol();
    protocol["step"] = json!(gan.step);
    Ok((evaluator.score_ensemble(&ensemble, args.seed.unwrap_or(gan.spec.seed))?, protocol))
}

fn score_sets(args: &Args, real: &Path, fake: &Path) -> Result<(Scores, Value)> {
    let mut spec = args.spec(json!({"real_samples": i64::MAX}))?;
    let is_array = ganzoo_data::is_array(real);
    let real = noted(ganzoo_data::open(real, None)?);
    // An array of vectors is often features already, which are scored as they are.
    if spec.features.is_none() && (real.shape().is_image() || !is_array) {
        let mut draft = Draft::parse("", "the command line", Path::new(""))?;
        draft.apply("eval.metrics", &json!(spec.metrics), "eval.metrics");
        spec.features = args.spec(json!({"features": draft.recommendations(&real)["eval"]["features"]}))?.features;
    }
    let fake = noted(ganzoo_data::open_for(fake, &real.info()?)?);
    spec.samples = fake.train.count();
    let evaluator = args.evaluator(spec, &real)?;
    let asked = fake.train.labels.as_ref().filter(|_| fake.classes == real.classes);
    Ok((evaluator.score_with_classes(&fake.train.samples, asked)?, evaluator.protocol()))
}

impl Args {
    /// The `eval` block that the flags make of `base`.
    fn spec(&self, base: Value) -> Result<EvalSpec> {
        let mut draft = Draft::parse("", "the command line", Path::new(""))?;
        let metrics: Vec<&str> = self.metrics.iter().map(|name| name.trim()).collect();
        let settings = [
            ("eval", base),
            ("eval.metrics", json!((!metrics.is_empty()).then_some(metrics))),
            ("eval.features", json!(self.features)),
            ("eval.features.path", json!(self.weights)),
            ("eval.samples", json!(self.samples)),
        ];
        settings.iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| draft.apply(key, value, key));
        for assignment in &self.overrides.assignments {
            ensure!(assignment.starts_with("eval."), "here --set takes only keys under `eval.`, not `{assignment}`");
        }
        Ok(self.overrides.apply(draft)?.block("eval")?)
    }

    fn evaluator(&self, mut spec: EvalSpec, real: &Dataset) -> Result<Evaluator> {
        if spec.metrics.is_empty() {
            let mut refusals;
            (spec.metrics, refusals) = evaluator::usual_metrics(&spec, real);
            if spec.metrics.is_empty() {
                return Err(refusals.remove(0));
            }
            refusals.iter().for_each(|refusal| note!("note: {refusal:#}"));
        }
        Evaluator::new(&spec, real, device::choose(self.device.as_deref().unwrap_or("auto"))?)
    }
}
