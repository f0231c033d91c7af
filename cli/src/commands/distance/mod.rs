//! `ganzoo distance`.

mod estimate;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ganzoo_core::data::Dataset;
use ganzoo_core::serde_json::json;
use ganzoo_core::spec::Draft;

use crate::specs::Overrides;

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
    let mut draft = Draft::parse(include_str!("defaults.yaml"), "distance", Path::new(""))?;
    draft.set(&format!("objective={}", args.objective))?;
    args.overrides.apply(draft.clone())?.check()?;

    let a = ganzoo_data::open(&args.a, None)?;
    let b = ganzoo_data::open(&args.b, Some(a.shape()))?;
    a.notes.iter().chain(&b.notes).for_each(|note| eprintln!("{note}"));
    ensure!(
        a.shape() == b.shape(),
        "{} holds {}, and {} holds {}",
        args.a.display(),
        a.shape(),
        args.b.display(),
        b.shape()
    );
    let comparable = a.columns == b.columns || a.columns.is_empty() || b.columns.is_empty();
    ensure!(comparable, "the tables' columns differ: {} against {}", a.columns.join(", "), b.columns.join(", "));

    let sized: &[&str] = match a.shape().is_image() {
        true => &["critic_sampler.lr=5e-4", "train.steps=1000", "train.batch=64"],
        false => &["critic={type: mlp, hidden: [32, 32, 32]}", "train.batch=512"],
    };
    sized.iter().try_for_each(|assignment| draft.set(assignment))?;
    let spec = args.overrides.apply(draft)?.resolve(&Dataset::new(a.train.samples.shallow_clone()))?;
    let found = estimate::distance(&spec, [&a.train.samples, &b.train.samples])?;

    let ([low, high], name) = (found.interval, spec.objective.name());
    if args.json {
        let (distance, held_out) = (found.distance, found.held_out);
        let report = json!({"distance": distance, "interval": [low, high], "objective": name, "held_out": held_out, "logs": found.logs});
        println!("{report:#}");
    } else {
        println!("{name} distance: {:.5}\n95% interval: {low:.5} to {high:.5}", found.distance);
        eprintln!(
            "Scored on {} held-out samples of each set. A trained critic bounds the distance from below.",
            found.held_out
        );
    }
    Ok(())
}
