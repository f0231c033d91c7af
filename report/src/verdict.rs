//! The rule that ranks variants and says which differences are real.
//!
//! Each variant is tested against a reference in two ways, paired by seed and unpaired, and keeps the narrower interval.
//! The error allowed is divided evenly among all such tests (Bonferroni). The best variant is picked after the scores
//! are in, so against the best, every pair of variants counts as a test.

use std::fmt;

use serde::Serialize;

use crate::statistics::{self, ALPHA, Uncertainty};

/// Two seeds cannot show how far a third would fall from them.
const FEWEST_SEEDS: usize = 3;
/// The tests that a pair counts for. It takes two, and Welch's errs a little too often on few seeds of unequal scatter.
const TESTS_PER_PAIR: f64 = 2.5;
/// An interval that still allows one score to be this many times the other has not shown them to be alike.
const LARGE_RATIO: f64 = 2.0;
/// How far the log-likelihood must favour differences before ratios are given up.
const CLEARLY: f64 = 2.0;

/// How one run ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Scored(f64),
    Diverged,
    /// It is unfinished, or failed through no fault of its method.
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Verdict {
    #[serde(rename = "best")]
    Best,
    #[serde(rename = "control")]
    Control,
    #[serde(rename = "better")]
    Better,
    #[serde(rename = "worse")]
    Worse,
    #[serde(rename = "no detectable difference")]
    Tied,
    #[serde(rename = "too few seeds")]
    TooFewSeeds,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// How two scores are set against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// By their logarithms, which tames scores whose scatter grows with their size.
    Ratio,
    Difference,
}

/// How a variant stands against the reference.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub verdict: Verdict,
    /// Its score over the reference's, or less the reference's, on the seeds that both have.
    pub estimate: Option<f64>,
    /// All the intervals of a comparison hold together with a chance of at least 95%.
    pub interval: Option<[f64; 2]>,
    /// Corrected for the number of tests.
    pub p_value: Option<f64>,
}

/// Variants that were scored alike, on the same seeds.
#[derive(Clone, Debug, Default)]
pub struct Contest {
    /// For each variant, each seed's.
    pub outcomes: Vec<Vec<Outcome>>,
    pub lower_is_better: bool,
    /// Whether scores are whole numbers, which can tie by chance.
    pub is_count: bool,
    /// The score that a diverged run is given.
    pub worst: f64,
    pub control: Option<usize>,
}

impl Contest {
    /// The variants by their mean score. The first is the best of those that diverged least often.
    pub fn ranking(&self) -> Vec<usize> {
        let cost = |&variant: &usize| {
            let scores: Vec<f64> = self.scores(variant).flatten().collect();
            let mean = statistics::mean(&scores).map(|mean| if self.lower_is_better { mean } else { -mean });
            (!self.has_scored(variant), mean.unwrap_or(f64::INFINITY))
        };
        let mut order: Vec<usize> = (0..self.outcomes.len()).collect();
        order.sort_by(|a, b| cost(a).0.cmp(&cost(b).0).then(cost(a).1.total_cmp(&cost(b).1)));
        let scored = order.iter().enumerate().filter(|(_, variant)| self.has_scored(**variant));
        if let Some((place, _)) = scored.min_by_key(|(_, variant)| self.divergences(**variant)) {
            order[..=place].rotate_right(1);
        }
        order
    }

    /// The variant that the others are tested against, if any has a score.
    pub fn reference(&self) -> Option<usize> {
        self.control.or_else(|| self.ranking().first().copied().filter(|&best| self.has_scored(best)))
    }

    /// How many pairs of variants it may end up testing.
    pub fn pairs(&self) -> usize {
        let others = self.outcomes.len().saturating_sub(1);
        if self.control.is_some() { others } else { others * (others + 1) / 2 }
    }

    /// Ratios if all scores are positive, unless a variant and a seed clearly add up better than they multiply.
    pub fn scale(&self) -> Scale {
        let seeds = 0..self.outcomes.first().map_or(0, Vec::len);
        let rows: Vec<Vec<Option<f64>>> =
            (0..self.outcomes.len()).map(|variant| self.scores(variant).collect()).collect();
        if self.is_count || rows.iter().flatten().flatten().any(|score| *score <= 0.0) {
            return Scale::Difference;
        }
        let rows = Vec::from_iter(rows.iter().filter(|row| row.iter().any(Option::is_some)));
        let whole: Vec<Vec<f64>> = seeds.filter_map(|seed| rows.iter().map(|row| row[seed]).collect()).collect();
        // Box and Cox's likelihood of the two-way model, on each scale.
        let logs: Vec<Vec<f64>> = whole.iter().map(|scores| scores.iter().map(|it| it.ln()).collect()).collect();
        let Some(mean_log) = statistics::mean(&logs.concat()) else { return Scale::Ratio };
        let freedom = ((whole.len() - 1) * (rows.len() - 1)) as f64;
        let advantage = freedom / 2.0 * ((residual(&logs) / residual(&whole)).ln() + 2.0 * mean_log);
        if advantage > CLEARLY { Scale::Difference } else { Scale::Ratio }
    }

    /// How each variant stands, where the whole comparison has this many `pairs`.
    pub fn standings(&self, pairs: usize) -> Vec<Standing> {
        let (reference, scale) = (self.reference(), self.scale());
        let untested = |verdict| Standing { verdict, estimate: None, interval: None, p_value: None };
        let standing = |variant| match reference {
            Some(reference) if reference != variant => {
                self.test(variant, reference, scale, TESTS_PER_PAIR * pairs as f64)
            }
            Some(_) => untested(if self.control.is_some() { Verdict::Control } else { Verdict::Best }),
            None => untested(Verdict::TooFewSeeds),
        };
        (0..self.outcomes.len()).map(standing).collect()
    }

    fn test(&self, variant: usize, reference: usize, scale: Scale, tests: f64) -> Standing {
        let to_scale = |score: f64| if scale == Scale::Ratio { score.ln() } else { score };
        let from_scale = |gap: f64| if scale == Scale::Ratio { gap.exp() } else { gap };
        let shared = self.scores(variant).zip(self.scores(reference)).filter_map(|(own, other)| own.zip(other));
        let (own, other): (Vec<f64>, Vec<f64>) = shared.map(|(own, other)| (to_scale(own), to_scale(other))).unzip();
        let gaps: Vec<f64> = own.iter().zip(&other).map(|(own, other)| own - other).collect();
        let mean_gap = statistics::mean(&gaps);
        let estimate = mean_gap.map(from_scale);
        let Some(gap) = mean_gap.filter(|_| gaps.len() >= FEWEST_SEEDS) else {
            return Standing { verdict: Verdict::TooFewSeeds, estimate, interval: None, p_value: None };
        };

        // A count is taken to be off by up to a half, so that a tie on every seed is not certainty.
        let rounding = if self.is_count { 1.0 / 12.0 } else { 0.0 };
        let paired = Uncertainty::of_mean(&gaps, 2.0 * rounding);
        let unpaired = Uncertainty::of_mean(&own, rounding).and(Uncertainty::of_mean(&other, rounding));
        let margin = paired.margin(ALPHA / tests).min(unpaired.margin(ALPHA / tests));
        let p_value = (paired.p_value(gap).min(unpaired.p_value(gap)) * tests).min(1.0);

        let size = |scores: &[f64]| statistics::mean(scores).unwrap_or(0.0).abs();
        let large =
            if scale == Scale::Ratio { LARGE_RATIO.ln() } else { (LARGE_RATIO - 1.0) * size(&own).min(size(&other)) };
        let (lost, other_lost) = (self.divergences(variant), self.divergences(reference));
        let (is_real, is_ahead) = (gap.abs() > margin, (gap < 0.0) == self.lower_is_better);
        let verdict = match () {
            _ if !self.has_scored(variant) && other_lost == 0 => Verdict::Worse,
            _ if !self.has_scored(reference) && lost == 0 => Verdict::Better,
            _ if is_real && !is_ahead && lost >= other_lost => Verdict::Worse,
            _ if is_real && is_ahead && lost <= other_lost => Verdict::Better,
            _ if lost != other_lost || gap.abs() + margin > large => Verdict::TooFewSeeds,
            _ => Verdict::Tied,
        };
        Standing {
            verdict,
            estimate,
            interval: Some([gap - margin, gap + margin].map(from_scale)),
            p_value: Some(p_value),
        }
    }

    /// A variant's score on each seed.
    fn scores(&self, variant: usize) -> impl Iterator<Item = Option<f64>> {
        self.outcomes[variant].iter().map(|outcome| outcome.score(self.worst))
    }

    fn has_scored(&self, variant: usize) -> bool {
        self.outcomes[variant].iter().any(|outcome| matches!(outcome, Outcome::Scored(_)))
    }

    fn divergences(&self, variant: usize) -> usize {
        self.outcomes[variant].iter().filter(|outcome| **outcome == Outcome::Diverged).count()
    }
}

impl Outcome {
    /// What it counts as, where a diverged run gets `worst`.
    pub fn score(self, worst: f64) -> Option<f64> {
        match self {
            Outcome::Scored(score) => Some(score),
            Outcome::Diverged => Some(worst),
            Outcome::Missing => None,
        }
    }
}

/// The sum of squares that is left of a table once each row and each column has its own mean.
fn residual(table: &[Vec<f64>]) -> f64 {
    let mean = |values: &[f64]| statistics::mean(values).unwrap_or(0.0);
    let centred = |values: &[f64]| {
        let mean = mean(values);
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let rows: Vec<Vec<f64>> = table.iter().map(|row| centred(row)).collect();
    let columns = (0..rows[0].len()).flat_map(|at| centred(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()));
    columns.map(|value| value * value).sum()
}
