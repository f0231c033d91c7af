//! `ganzoo distance`.

use std::path::PathBuf;

use anyhow::Result;
use ganzoo_engine::distance;
use serde_json::json;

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
    /// An objective that is a distance [default: fisher]
    #[arg(long)]
    objective: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: Args) -> Result<()> {
    let objective = args.objective.iter().map(|objective| format!("objective={objective}"));
    let changes: Vec<String> = objective.chain(args.overrides.assignments).collect();
    distance::draft(false, &changes)?.check()?;
    let a = noted(ganzoo_data::open(&args.a, None)?);
    let b = noted(ganzoo_data::open_for(&args.b, &a.info()?)?);

    let found = distance::between([&a.train.samples, &b.train.samples], &changes)?;

    let ([low, high], name) = (found.interval, found.objective);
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
