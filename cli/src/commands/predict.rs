//! `ganzoo predict`.

use std::path::PathBuf;

use anyhow::Result;
use ganzoo_core::files;
use ganzoo_core::tch::Tensor;
use ganzoo_core::train::Classifier;
use ganzoo_core::units::numbers;
use ganzoo_report::csv_text;

use crate::run::RunFolder;
use crate::specs::noted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ganzoo predict runs/labelled new-photos/ --out classes.csv")]
pub struct Args {
    /// The folder of a run that was trained with `labels`
    dir: PathBuf,
    /// The samples to classify: a folder of images, a table or a .npy file
    data: PathBuf,
    /// The table to write, with a row for each sample in order
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
    /// Where the networks run: auto, cpu, cuda or cuda:N [default: the run's device if it is here, or the CPU]
    #[arg(long)]
    device: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let gan = RunFolder::open(&args.dir)?.gan(args.device.as_deref())?;
    let (classifier, known) = (Classifier::of(&gan)?, &gan.data);
    crate::output::prepare(&args.out, &args.dir, &gan.spec, &[&args.data])?;
    let data = noted(ganzoo_data::open_all_for(&args.data, known)?);

    let prediction = classifier.predict(&data.train.samples);
    let labels = numbers(&prediction.probabilities.argmax(1, false));
    let extras = Tensor::stack(&[&prediction.uncertainty, &prediction.disagreement], 1);
    let values = numbers(&Tensor::cat(&[&prediction.probabilities, &extras], 1));
    files::write_atomically(&args.out, |file| {
        let mut table = csv::Writer::from_writer(file);
        let probabilities = known.classes.iter().map(|class| format!("p_{class}"));
        let last = ["uncertainty", "disagreement"].into_iter().chain(data.sources.first().map(|_| "file"));
        table.write_record(["label".into()].into_iter().chain(probabilities).chain(last.map(String::from)))?;
        for (index, (&label, row)) in labels.iter().zip(values.chunks(known.classes.len() + 2)).enumerate() {
            let (label, file) =
                (csv_text(&known.classes[label as usize]), data.sources.get(index).map(|file| csv_text(file)));
            table.write_record([label].into_iter().chain(row.iter().map(|value| format!("{value:.8}"))).chain(file))?;
        }
        Ok(table.flush()?)
    })?;
    note!("wrote {} predictions to {}", labels.len(), args.out.display());
    Ok(())
}
