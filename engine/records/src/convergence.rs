//! Whether Markov chains agree, and how many independent draws they are worth (Vehtari and others, 2021).

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::statistics::{Data, OrderStatistics, RankTieBreaker, Statistics};

/// With fewer draws in a chain, its halves are too short to show any autocorrelation.
pub const FEWEST_DRAWS: usize = 10;
/// The usual bar for chains that have converged.
const MOST_R_HAT: f64 = 1.01;
const LEAST_EFFECTIVE_SIZE: f64 = 400.0;
/// Past this, the chains plainly sample different things.
const APART: f64 = 1.1;
/// Chains that never move, and that differ, have no finite R̂.
const CAP: f64 = 1000.0;

/// The draws of one quantity: a row for each chain, oldest first.
pub type Chains = Vec<Vec<f64>>;

/// R̂ and the effective sample size of a family of quantities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Convergence {
    /// The family, in words.
    pub of: String,
    pub chains: usize,
    /// In each chain.
    pub draws: usize,
    pub median_r_hat: f64,
    pub worst_r_hat: f64,
    pub median_effective_size: f64,
    pub least_effective_size: f64,
}

impl Convergence {
    /// That of the `quantities` that vary, if there are any and the chains are long enough.
    pub fn of(family: &str, quantities: &[Chains]) -> Option<Self> {
        let first = quantities.first().filter(|chains| chains[0].len() >= FEWEST_DRAWS)?;
        let varies = |chains: &&Chains| chains.iter().flatten().any(|&draw| draw != chains[0][0]);
        let measured = quantities.iter().filter(varies).map(|it| (r_hat(it).min(CAP), effective_size(it)));
        let (r_hats, sizes): (Vec<f64>, Vec<f64>) = measured.filter(|(_, size)| size.is_finite()).unzip();
        Some(Self {
            of: family.into(),
            chains: first.len(),
            draws: first[0].len(),
            worst_r_hat: r_hats.iter().copied().reduce(f64::max)?,
            least_effective_size: sizes.iter().copied().reduce(f64::min)?,
            median_r_hat: Data::new(r_hats).median(),
            median_effective_size: Data::new(sizes).median(),
        })
    }

    /// What the figures say, in a few words.
    pub fn reading(&self) -> &'static str {
        match self.median_r_hat {
            _ if self.worst_r_hat < MOST_R_HAT && self.least_effective_size > LEAST_EFFECTIVE_SIZE => "converged",
            r_hat if r_hat < APART => "no clear disagreement, but short of the usual bar",
            _ if self.chains == 1 => "not converged: the chain still drifts",
            _ => "not converged: the chains differ or drift",
        }
    }
}

/// The rank-normalised split R̂: the larger of that of the draws, and that of their distances from the median.
pub fn r_hat(chains: &Chains) -> f64 {
    let halves = halved(chains);
    let median = Data::new(halves.concat()).median();
    let folded = halves.iter().map(|half| half.iter().map(|draw| (draw - median).abs()).collect()).collect();
    let ratio = |chains: &Chains| {
        let (within, pooled) = variances(&normal_scores(chains));
        (pooled / within).sqrt()
    };
    ratio(&halves).max(ratio(&folded))
}

/// The bulk effective sample size, by Geyer's initial monotone sequence.
pub fn effective_size(chains: &Chains) -> f64 {
    let halves = normal_scores(&halved(chains));
    let (length, (within, pooled)) = (halves[0].len(), variances(&halves));
    let correlation = |lag: usize| match lag {
        0 => 1.0,
        _ => 1.0 - (within - halves.iter().map(|half| autocovariance(half, lag)).mean()) / pooled,
    };
    let (mut time, mut least_pair) = (-1.0, f64::INFINITY);
    for lag in (0..).step_by(2) {
        let even = correlation(lag);
        let pair = even + correlation(lag + 1);
        if pair <= 0.0 || lag + 4 >= length {
            time += if pair < 0.0 { even.max(0.0) } else { even };
            break;
        }
        least_pair = least_pair.min(pair);
        time += 2.0 * least_pair;
    }
    let count = (halves.len() * length) as f64;
    count / time.max(1.0 / count.log10())
}

/// A chain that drifts then disagrees with itself.
fn halved(chains: &Chains) -> Chains {
    let half = chains[0].len() / 2;
    chains.iter().flat_map(|chain| [chain[..half].to_vec(), chain[chain.len() - half..].to_vec()]).collect()
}

/// Each draw as the Gaussian quantile of its rank among all, so that heavy tails do no harm.
fn normal_scores(chains: &Chains) -> Chains {
    let ranks = Data::new(chains.concat()).ranks(RankTieBreaker::Average);
    let score = |rank: &f64| Normal::standard().inverse_cdf((rank - 0.375) / (ranks.len() as f64 + 0.25));
    ranks.chunks(chains[0].len()).map(|chain| chain.iter().map(score).collect()).collect()
}

/// The mean variance within a chain, and the estimate of the variance that counts the gaps between chains too.
fn variances(chains: &Chains) -> (f64, f64) {
    let (within, length) = (chains.iter().map(|chain| chain.variance()).mean(), chains[0].len() as f64);
    (within, within * (length - 1.0) / length + chains.iter().map(|chain| chain.mean()).variance())
}

fn autocovariance(chain: &[f64], lag: usize) -> f64 {
    let mean = chain.mean();
    chain.iter().zip(&chain[lag..]).map(|(early, late)| (early - mean) * (late - mean)).sum::<f64>()
        / chain.len() as f64
}
