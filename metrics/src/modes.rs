use ganzoo_core::units::numbers;

use crate::prelude::*;

/// The part of its true share that a mode needs to count in `fair_modes`.
const FAIR: f64 = 0.2;

plugin! {
    /// How well the samples cover a mixture whose modes are known.
    ///
    /// - `mode_error`: `1 − Σ min(h, p)`, for each mode's true share `p` and the share `h` of all samples that are of high
    ///   quality there. It is the share of samples that miss every mode or crowd one, from 0 to 1.
    /// - `high_quality`: the share of samples within 3σ of a mode. Real data scores 0.989 in two dimensions, so more
    ///   than that means shrunken modes.
    /// - `modes`: how many modes have such a sample.
    /// - `fair_modes`: how many have such samples to a fifth of their true share.
    /// - `reverse_kl`: `Σ q ln(q / p)`, for the modes' shares `q` of those samples and their true shares `p`. With no
    ///   such sample it takes its largest value, `−ln(min p)`.
    ///
    /// On `stacked-mnist`, the last three count every sample, as the papers do.
    pub struct ModesSpec: Metric("modes") {}
}

describe![
    Score::new(
        150,
        "mode_error",
        "Mode error",
        "The share of samples that miss every mode, or that crowd one past its true share."
    )
    .rank(10),
    Score::new(160, "high_quality", "High quality", "The share of samples within three standard deviations of a mode."),
    Score::new(170, "fair_modes", "Fair modes", "How many modes get at least a fifth of their true share.")
        .role(Role::CoveredModes),
    Score::new(180, "modes", "Modes", "How many modes get any sample of high quality.").role(Role::Count),
    Score::new(
        190,
        "reverse_kl",
        "Reverse KL",
        "How unevenly the samples of high quality are spread. It ignores all other samples."
    )
    .rank(30),
];

impl Metric for ModesSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        let higher = ["modes", "fair_modes", "high_quality"].map(|name| (name, Higher));
        higher.into_iter().chain([("mode_error", Lower), ("reverse_kl", Lower)]).collect()
    }

    fn uses_features(&self) -> bool {
        false
    }

    fn check(&self, conditions: &Conditions) -> Result<()> {
        ensure!(conditions.data.modes.is_some(), "it needs a built-in mixture, whose modes are known");
        Ok(())
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Scores> {
        let modes = evaluation.data.modes.as_ref().context("the modes are not known")?;
        let shares = modes.shares();
        let (nearest, distance) = modes.nearest(&evaluation.fake.samples);
        let count = |modes: &Tensor| numbers(&modes.bincount(None::<Tensor>, shares.len() as i64));
        let (good, all) = (count(&nearest.masked_select(&distance.le(1.0))), evaluation.fake.count() as f64);
        let hits = if modes.counts_every_sample() { count(&nearest) } else { good.clone() };
        let counted: f64 = hits.iter().sum();

        let covered = || hits.iter().zip(&shares).filter(|(hits, _)| **hits > 0.0);
        let reverse_kl = match counted > 0.0 {
            true => covered().map(|(hits, share)| hits / counted * (hits / counted / share).ln()).sum(),
            false => -shares.iter().copied().filter(|share| *share > 0.0).fold(1.0, f64::min).ln(),
        };
        Ok(vec![
            (
                "mode_error",
                (1.0 - good.iter().zip(&shares).map(|(good, share)| share.min(good / all)).sum::<f64>()).max(0.0),
            ),
            ("modes", covered().count() as f64),
            ("fair_modes", covered().filter(|(hits, share)| **hits >= FAIR * *share * all - 1e-9).count() as f64),
            ("high_quality", good.iter().sum::<f64>() / all),
            ("reverse_kl", f64::max(reverse_kl, 0.0)),
        ])
    }
}
