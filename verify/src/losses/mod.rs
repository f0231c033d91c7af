//! The checks of what makes up a loss: an objective, a regularizer or a label head.

mod probe;
mod terms;

use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Plugin, tagged};
use ganzoo_core::serde_json::json;

use self::probe::Probe;
use crate::learning::learns_a_gaussian;
use crate::parts::Unchanged;
use crate::rig::{Rig, VECTORS};
use crate::subject::Subject;
use crate::{Check, Report};

pub fn check_objective(subject: &Subject, report: &mut Report) -> Result<()> {
    let (mut rig, objective) = (Rig::on(VECTORS), subject.spec::<dyn tagged::Objective>(&json!({}))?);
    if let Some((key, fault)) = objective.faults().first() {
        bail!("{key}: {fault}");
    }
    rig.spec.objective = objective.clone();
    check(&rig, objective.needs(), objective.stops_gradient(), report);
    Ok(())
}

pub fn check_regularizer(subject: &Subject, report: &mut Report) -> Result<()> {
    let regularizer: Plugin<dyn tagged::Regularizer> = subject.spec(&json!({"every": 1}))?;
    let mut rig = Rig::on_what_suits(|shape| regularizer.check(shape))?;
    rig.spec.regularizers.push(regularizer.clone());
    if regularizer.reads_logits() {
        rig.add_labels(Unchanged {}.into());
    }
    check(&rig, regularizer.needs(), regularizer.stops_gradient(), report);
    Ok(())
}

pub fn check_head(subject: &Subject, report: &mut Report) -> Result<()> {
    let mut rig = Rig::on(VECTORS);
    rig.add_labels(subject.spec(&json!({}))?);
    check(&rig, Needs::default(), &[], report);
    Ok(())
}

fn check(rig: &Rig, needs: Needs, stopped: &[&str], report: &mut Report) {
    // Some checks are left out after a fault that would fail them too, so that the report names the true one.
    let Some(repeats) = rig.check_updates(report) else { return };
    if report.run(Check::Reaches, || terms::reach_the_weights(rig)) && repeats {
        report.run(Check::Gradients, || terms::match_finite_differences(rig, stopped));
    }
    report.run(Check::Finite, || terms::stay_finite(rig));
    if repeats {
        report.run(Check::Axes, || terms::ignore_axes(rig));
        report.run(Check::Chains, || Turn::BOTH.into_iter().try_for_each(|turn| chains_stay_apart(rig, turn)));
    }
    report.run(Check::Needs, || {
        let hidden = Probe::new(rig.trainer()).play(Turn::Critic).differentiated && !needs.independent_scores;
        ensure!(!hidden, "it calls `game.gradient`, which is wrong under batch norm, but does not rule batch norm out");
        Ok(())
    });
    if report.passed() && !rig.shape.is_image() {
        report.run(Check::Learns, || learns_a_gaussian(rig));
    }
}

fn chains_stay_apart(rig: &Rig, turn: Turn) -> Result<()> {
    let mut probe = Probe::new(rig.with_chains(2, 3).trainer());
    for (term, value) in &probe.play(turn).loss.terms {
        let apart = value.tensor().size()[turn as usize] == probe.weights(turn).size()[0];
        ensure!(apart || !value.tensor().requires_grad(), "the term `{term}` is one number for all {turn}s");
    }
    rig.chains_stay_apart(turn)
}
