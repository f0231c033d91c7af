//! The checks of an objective or a regularizer.

mod arena;
mod learning;
mod players;
mod terms;

use arena::{Arena, TURNS, name};
use ganzoo_core::game::Turn;
use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Kind, Plugin, tagged};
use ganzoo_core::serde_json::json;

use crate::subject::Subject;
use crate::updates::{Updater, keeps_chains_apart, replays, resumes};
use crate::{Check, Report};

pub fn check(subject: &Subject, report: &mut Report) -> Result<()> {
    match subject.kind {
        Kind::Objective => check_objective(&*subject.spec::<dyn tagged::Objective>(&json!({}))?, report),
        _ => check_objective(&Hosted(subject.spec::<dyn tagged::Regularizer>(&json!({}))?), report),
    }
    Ok(())
}

fn check_objective(spec: &dyn ObjectiveSpec, report: &mut Report) {
    let make = || Arena::new(spec, 2, 3);
    let runs = || {
        Arena::new(spec, 1, 1).advance(0..2);
        Ok(())
    };
    if !report.run(Check::Runs, runs) {
        return;
    }
    // Some checks are left out after a fault that would fail them too, so that the report names the true one.
    let repeatable = report.run(Check::Resume, || resumes(make));
    report.run(Check::Replay, || replays(make()));
    if report.run(Check::Reaches, || terms::reach_the_weights(spec)) && repeatable {
        report.run(Check::Gradients, || terms::match_finite_differences(spec));
    }
    report.run(Check::Finite, || terms::stay_finite(spec));
    if repeatable {
        report.run(Check::Axes, || terms::ignore_axes(spec));
        report.run(Check::Chains, || TURNS.into_iter().try_for_each(|turn| chains_stay_apart(make, turn)));
    }
    report.run(Check::Needs, || {
        let hidden = Arena::new(spec, 1, 1).play(Turn::Critic).differentiated && !spec.needs().independent_scores;
        ensure!(!hidden, "it calls `game.gradient`, which is wrong under batch norm, but does not rule batch norm out");
        Ok(())
    });
    if report.passed() {
        report.run(Check::Learns, || learning::learns_a_gaussian(spec));
    }
}

fn chains_stay_apart(make: impl Fn() -> Arena, turn: Turn) -> Result<()> {
    let (arena, player) = (make(), name(turn));
    let play = arena.play(turn);
    for (term, value) in &play.loss.terms {
        let apart = value.tensor().size()[turn as usize] == arena.player(turn).weights.size()[0];
        ensure!(apart || !value.tensor().requires_grad(), "the term `{term}` is one number for all {player}s");
    }
    let alone = || {
        let mut arena = make();
        arena.turns = vec![turn];
        arena
    };
    // A variable belongs to a critic, so from their second update on, the generators rightly meet in it.
    keeps_chains_apart(alone, player, if turn == Turn::Critic { 3 } else { 1 })
}

/// A regularizer, or its spec, added to the logistic loss.
struct Hosted<T>(T);

impl ObjectiveSpec for Hosted<Plugin<dyn tagged::Regularizer>> {
    fn build(&self, setup: &Setup) -> Box<dyn Objective> {
        Box::new(Hosted(self.0.build(setup)))
    }

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    fn stops_gradient(&self) -> &[&str] {
        self.0.stops_gradient()
    }
}

impl Objective for Hosted<Box<dyn Regularizer>> {
    fn critic_loss(&self, game: &Game) -> Loss {
        self.0.critic_loss(game).plus("logistic", (-game.real_scores()).softplus() + game.fake_scores().softplus())
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        Loss::term("logistic", (-game.fake_scores()).softplus())
    }
}
