//! The scores of a critic that classifies.

use ganzoo_core::eval::{ClassifierScore, UnfamiliarScore, chance_above};

use crate::prelude::*;

const CALIBRATION_BINS: i64 = 15;

describe![
    Score::new(10, "error", "Error", "The share of held-out samples that the critic puts in the wrong class.")
        .role(Role::HeldOutLabels),
    Score::new(
        20,
        "log_likelihood",
        "Log-likelihood",
        "The mean log-probability that the critic gives a held-out sample's class."
    )
    .role(Role::HeldOutLabels),
    Score::new(
        30,
        "calibration_error",
        "Calibration error",
        "How far the critic's confidence is from its held-out accuracy."
    )
    .role(Role::HeldOutLabels),
    Score::new(
        35,
        "unfamiliar_auroc",
        "Unfamiliar AUROC",
        "The chance that the critic is less sure of an unfamiliar input than of a held-out one."
    )
    .role(Role::HeldOutLabels),
    Score::new(
        40,
        "validation_error",
        "Validation error",
        "The critic's error on training samples whose labels it never saw."
    ),
    Score::new(
        50,
        "validation_log_likelihood",
        "Validation log-likelihood",
        "The mean log-probability of those unseen labels."
    ),
    Score::new(
        60,
        "validation_calibration_error",
        "Validation calibration error",
        "The calibration error on those unseen labels."
    ),
    Score::new(
        65,
        "validation_unfamiliar_auroc",
        "Validation unfamiliar AUROC",
        "The unfamiliar AUROC, on other samples of both kinds."
    ),
];

describe![
    ClassifierScore { name: "error", direction: Lower, measure: error },
    ClassifierScore { name: "log_likelihood", direction: Higher, measure: log_likelihood },
    ClassifierScore { name: "calibration_error", direction: Lower, measure: calibration_error },
    UnfamiliarScore { name: "unfamiliar_auroc", direction: Higher, measure: chance_above },
];

fn error(probabilities: &Tensor, labels: &Tensor) -> f64 {
    1.0 - number(probabilities.argmax(1, false).eq_tensor(labels).mean(Kind::Double))
}

fn log_likelihood(probabilities: &Tensor, labels: &Tensor) -> f64 {
    number(probabilities.gather(1, &labels.unsqueeze(1), false).clamp_min(f64::MIN_POSITIVE).log().mean(None))
}

fn calibration_error(probabilities: &Tensor, labels: &Tensor) -> f64 {
    let (confidence, guesses) = probabilities.max_dim(1, false);
    let bins = (&confidence * CALIBRATION_BINS).to_kind(Kind::Int64).clamp_max(CALIBRATION_BINS - 1);
    let excess = bins.bincount(Some(confidence - guesses.eq_tensor(labels).to_kind(Kind::Double)), CALIBRATION_BINS);
    number(excess.abs().sum(None)) / labels.numel() as f64
}
