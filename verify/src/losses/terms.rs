//! The checks that look at each term of a loss, so that a failure can name it.

use ganzoo_core::prelude::*;
use ganzoo_core::random::stream;
use ganzoo_core::tch::{self, Device};

use super::probe::Probe;
use crate::rig::Rig;
use crate::subject::STEPS;
use crate::updates::{Updater, is_finite, length};

/// Offsets to the real scores and to the others, which between them wake a term that is flat on one side of a margin.
const OFFSETS: [[f64; 2]; 3] = [[0.0, 0.0], [3.0, -3.0], [-3.0, 3.0]];
const EXTREME: f64 = 100.0;
/// A long step drowns rounding, and a short one seldom crosses a kink.
const NUDGES: [f64; 3] = [1e-2, 3e-3, 1e-3];

/// A few updates in, and late in a run, since a multiplier that starts at 0 or a late start hides a term.
fn warmed(rig: &Rig) -> Probe {
    let mut trainer = rig.trainer();
    trainer.advance(STEPS - 5..STEPS);
    Probe::new(if trainer.state().tensors().values().all(is_finite) { trainer } else { rig.trainer() })
}

fn describe(turn: Turn, term: &str) -> String {
    format!("the {turn}'s term `{term}`")
}

pub fn reach_the_weights(rig: &Rig) -> Result<()> {
    let mut probe = warmed(rig);
    for turn in Turn::BOTH {
        let plays = OFFSETS.map(|offsets| {
            probe.offsets = offsets;
            probe.terms(turn)
        });
        for (index, (term, ..)) in plays[0].iter().enumerate() {
            let seen = || plays.iter().filter_map(|terms| terms.get(index));
            // A term that is always 0 has only been turned off by its weight.
            let reaches =
                seen().any(|(.., gradient)| length(gradient) != 0.0) || seen().all(|(_, value, _)| *value == 0.0);
            ensure!(reaches, "{} has no gradient with respect to the {turn}'s weights", describe(turn, term));
        }
    }
    Ok(())
}

pub fn match_finite_differences(rig: &Rig, stopped: &[&str]) -> Result<()> {
    let (mut probe, random) = (warmed(rig), stream(0, "directions", Device::Cpu));
    for (turn, offsets) in Turn::BOTH.into_iter().flat_map(|turn| OFFSETS.map(|offsets| (turn, offsets))) {
        probe.offsets = offsets;
        for (index, (term, value, gradient)) in probe.terms(turn).into_iter().enumerate() {
            let size = length(&gradient);
            if !size.is_finite() || stopped.contains(&term) {
                continue;
            }
            // Along the gradient a wrong size shows, and along a random direction a part that is missing.
            let noise = random.normal(&gradient.size());
            for direction in [gradient.shallow_clone(), noise].iter().filter(|direction| length(direction) > 0.0) {
                let direction = direction / length(direction);
                let claimed = (&gradient * &direction).sum(None).double_value(&[]);
                let slopes = NUDGES.map(|nudge| (nudge, slope(&mut probe, turn, index, &direction, nudge)));
                let agrees = |&(nudge, slope): &(f64, f64)| {
                    let rounding = 4.0 * f64::from(f32::EPSILON) * (value.abs() + 1.0) / nudge;
                    (slope - claimed).abs() <= 0.02 * claimed.abs() + 0.005 * size + rounding
                };
                let (term, measured) = (describe(turn, term), slopes[1].1);
                ensure!(
                    slopes.iter().any(agrees),
                    "{term} has a slope of {measured:.3e}, and a gradient of {claimed:.3e}"
                );
            }
        }
    }
    Ok(())
}

/// The central difference of term `index`.
fn slope(probe: &mut Probe, turn: Turn, index: usize, direction: &Tensor, nudge: f64) -> f64 {
    let mut weights = probe.weights(turn);
    let centre = weights.copy();
    let [ahead, behind] = [nudge, -nudge].map(|step| {
        weights.copy_(&(&centre + direction * step));
        probe.play(turn).loss.terms[index].1.to_number()
    });
    weights.copy_(&centre);
    (ahead - behind) / (2.0 * nudge)
}

pub fn stay_finite(rig: &Rig) -> Result<()> {
    let extremes = [[1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0]].map(|signs| signs.map(|sign| sign * EXTREME));
    for (offsets, constant) in extremes.map(|offsets| (offsets, false)).into_iter().chain([([0.0; 2], true)]) {
        let mut probe = warmed(rig);
        probe.offsets = offsets;
        let mut case = format!("real samples score about {} and fakes about {}", offsets[0], offsets[1]);
        if constant {
            let _ = probe.weights(Turn::Critic).slice(1, probe.trainer.gan.critic_model.head_offset, None, 1).zero_();
            case = "the critic scores everything 0".into();
        }
        for turn in Turn::BOTH {
            for (term, value, gradient) in probe.terms(turn) {
                ensure!(value.is_finite(), "{} is {value} when {case}", describe(turn, term));
                ensure!(is_finite(&gradient), "the gradient of {} is not finite when {case}", describe(turn, term));
            }
            let play = probe.play(turn);
            tch::no_grad(|| play.loss.assign());
            if let Some((name, _)) = probe.trainer.state().tensors().iter().find(|(_, tensor)| !is_finite(tensor)) {
                bail!("the variable `{}` is not finite when {case}", name.rsplit('.').next().unwrap_or(name));
            }
        }
    }
    Ok(())
}

pub fn ignore_axes(rig: &Rig) -> Result<()> {
    for turn in Turn::BOTH {
        let mut larger = rig.clone();
        larger.spec.train.batch *= 4;
        let mut probe = warmed(&larger);
        let vectors = probe.terms(turn);
        probe.folded = (!rig.shape.is_image()).then_some([2, 2, 3]);
        for ((term, before, _), (_, after, _)) in vectors.iter().zip(probe.terms(turn)) {
            let differs = (after - before).abs() > 1e-4 * before.abs() + 1e-6;
            let term = describe(turn, term);
            ensure!(!differs, "{term} is {before:.4} on vectors, and {after:.4} on the same numbers as images");
        }
        probe.copies = 8;
        for ((term, _, before), (_, _, after)) in vectors.iter().zip(probe.terms(turn)) {
            // The bounds are wide because a loss may draw random numbers for each sample.
            let (before, after) = (length(before), length(&after));
            let differs = before.max(after) > 1.6 * before.min(after) + 1e-5;
            let (term, growth) = (describe(turn, term), after / before);
            ensure!(!differs, "the gradient of {term} is {growth:.2} times as long on 8 copies of the batch");
        }
    }
    Ok(())
}
