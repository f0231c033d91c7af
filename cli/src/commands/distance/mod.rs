//! `ganzoo distance`.

mod estimate;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use estimate::Found;
use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::serde_json::json;
use ganzoo_core::spec::Draft;
use ganzoo_core::tch::Tensor;

use crate::specs::{Overrides, noted};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ganzoo distance a.npy b.npy\n  ganzoo distance real/ fake/ --objective wgan-gp --json"
)]
pub struct Args {
    /// A set of samples: a folder of images, a table or a .npy file
    a: PathBuf,
    /// Another set of the same shape
    b: PathBuf,
    /// An objective that is a distance
    #[arg(long, default_value = "fisher")]
    objective: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: Args) -> Result<()> {
    draft(&args.objective, false, &args.overrides.assignments)?.check()?;
    let a = noted(ganzoo_data::open(&args.a, None)?);
    let b = noted(ganzoo_data::open_for(&args.b, &a.info()?)?);

    let found = between([&a.train.samples, &b.train.samples], &args.objective, &args.overrides.assignments)?;

    let ([low, high], name) = (found.interval, args.objective.to_lowercase());
    if args.json {
        let (distance, held_out) = (found.distance, found.held_out);
        let report = json!({"distance": distance, "interval": [low, high], "objective": name, "held_out": held_out, "logs": found.logs});
        println!("{report:#}");
    } else {
        println!("{name} distance: {:.5}\n95% interval: {low:.5} to {high:.5}", found.distance);
        note!(
            "Scored on {} held-out samples of each set. A trained critic bounds the distance from below.",
            found.held_out
        );
    }
    Ok(())
}

/// The distance between two sets of samples of one shape, with `KEY=VALUE` changes to the default critic.
pub fn between(sets: [&Tensor; 2], objective: &str, changes: &[String]) -> Result<Found> {
    let draft = draft(objective, Shape::of(sets[0]).is_image(), changes)?;
    estimate::distance(&draft.resolve(&Dataset::new(sets[0].shallow_clone()))?, sets)
}

fn draft(objective: &str, images: bool, changes: &[String]) -> Result<Draft> {
    let mut draft = Draft::parse(include_str!("defaults.yaml"), "distance", Path::new(""))?;
    let sized: &[&str] = match images {
        true => &["critic_sampler.lr=5e-4", "train.steps=1000", "train.batch=64"],
        false => &["critic={hidden: [32, 32, 32], gain: 1}", "train.batch=512"],
    };
    let objective = format!("objective={objective}");
    let all = sized.iter().copied().chain([objective.as_str()]).chain(changes.iter().map(String::as_str));
    all.into_iter().try_for_each(|assignment| draft.set(assignment))?;
    Ok(draft)
}
