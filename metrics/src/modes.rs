use ganzoo_core::data::Modes;
use ganzoo_core::plane::Plane;
use ganzoo_core::units::numbers;

use crate::prelude::*;

/// The part of its true share that a mode needs to count in `fair_modes`.
const FAIR: f64 = 0.2;
/// The samples that a mode needs on each side to count in `mode_spread`.
const FEWEST: i64 = 5;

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
    /// - `mode_spread`: the deviation of those samples within a mode over that of real ones, in the direction where that
    ///   ratio is least, within the mode's principal plane. It is the mean over the samples, and 0 if no mode has five.
    ///   Real data scores a little under 1, and modes that have shrunk to points or slivers score near 0.
    ///
    /// On `stacked-mnist`, `modes`, `fair_modes` and `reverse_kl` count every sample, as the papers do, and there is no spread.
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
    Score::new(195, "mode_spread", "Mode spread", "How wide the modes are at their narrowest, beside the real ones."),
];

impl Metric for ModesSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        let higher = ["modes", "fair_modes", "high_quality", "mode_spread"].map(|name| (name, Higher));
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
        let spread = (!modes.counts_every_sample()).then(|| ("mode_spread", spread(evaluation, &**modes)));
        let scores = [
            (
                "mode_error",
                (1.0 - good.iter().zip(&shares).map(|(good, share)| share.min(good / all)).sum::<f64>()).max(0.0),
            ),
            ("modes", covered().count() as f64),
            ("fair_modes", covered().filter(|(hits, share)| **hits >= FAIR * *share * all - 1e-9).count() as f64),
            ("high_quality", good.iter().sum::<f64>() / all),
            ("reverse_kl", f64::max(reverse_kl, 0.0)),
        ];
        Ok(scores.into_iter().chain(spread).collect())
    }
}

fn spread(evaluation: &Evaluation, modes: &dyn Modes) -> f64 {
    let [real, fake] = [evaluation.real, evaluation.fake].map(|set| {
        let (nearest, distance) = modes.nearest(&set.samples);
        let good = distance.le(1.0).nonzero().view([-1]);
        let (sorted, order) = nearest.index_select(0, &good).sort(0, false);
        let counts = numbers(&sorted.bincount(None::<Tensor>, modes.shares().len() as i64));
        let samples = set.samples.index_select(0, &good.index_select(0, &order)).to_kind(Kind::Double);
        samples.split_with_sizes(counts.iter().map(|&count| count as i64).collect::<Vec<_>>(), 0)
    });
    let pairs = real.iter().zip(&fake).filter(|(real, fake)| real.size()[0].min(fake.size()[0]) >= FEWEST);
    let (mut sum, mut count) = (0.0, 0.0_f64);
    for (real, fake) in pairs {
        sum += fake.size()[0] as f64 * narrowest_ratio(real, fake);
        count += fake.size()[0] as f64;
    }
    sum / count.max(1.0)
}

/// The root of the least eigenvalue of the fakes' covariance, in units that make the real one's the identity.
fn narrowest_ratio(real: &Tensor, fake: &Tensor) -> f64 {
    let plane = Plane::fit(real);
    let [on_real, on_fake] = [real, fake].map(|samples| plane.project(samples).slice(1, 0, real.size()[1], 1));
    let whitened = (&on_fake - on_fake.mean_dim(0, false, None))
        / on_real.std_dim(0, true, false).clamp_min(f64::MIN_POSITIVE.sqrt());
    number(whitened.svd(true, false).1.min()) / (fake.size()[0] as f64 - 1.0).sqrt()
}
