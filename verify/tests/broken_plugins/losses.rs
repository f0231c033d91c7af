use std::cell::Cell;

use ganzoo_core::prelude::*;
use ganzoo_core::tch::kind::FLOAT_CPU;
use ganzoo_verify::{Check, assert_conforms};

use crate::assert_fails;

choices! {
    pub enum Fault {
        None, DetachedPenalty, HalfDetached, MeantDetach, RootOfSquares, LogOfSigmoid, NormOverChannels, SumOverBatch,
        Undeclared, MeanOverChains, HostCounter, GlobalNoise, ReadsBack, WrongSign, Panics,
    }
}

plugin! {
    /// The logistic loss with a gradient penalty, and one fault.
    pub struct PenalisedSpec: Objective("penalised") {
        fault: Fault = Fault::None,
    }
}

impl ObjectiveSpec for PenalisedSpec {
    fn build(&self, _: &Setup) -> Box<dyn Objective> {
        Box::new(Penalised { fault: self.fault, updates: Cell::new(0.0) })
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: self.fault != Fault::Undeclared }
    }

    fn stops_gradient(&self) -> &[&str] {
        if self.fault == Fault::MeantDetach { &["penalty"] } else { &[] }
    }
}

struct Penalised {
    fault: Fault,
    updates: Cell<f64>,
}

impl Objective for Penalised {
    fn critic_loss(&self, game: &Game) -> Loss {
        let gradient = game.gradient(&game.between());
        let (norm, real, fake) = (gradient.norm(), game.real_scores(), game.fake_scores());
        let penalty = match self.fault {
            Fault::DetachedPenalty => norm.detach().square(),
            Fault::HalfDetached | Fault::MeantDetach => norm.detach() * norm,
            Fault::RootOfSquares => (gradient.squared_norm().sqrt() - 0.1).square(),
            Fault::NormOverChannels => {
                let norms = gradient.tensor().norm_scalaropt_dim(2, [-1], true);
                Value::new(norms.square().flatten(4, -1).mean_dim(4, false, None))
            }
            Fault::SumOverBatch => norm.square().map(|each| each.sum_dim_intlist(3, true, None)) / 64.0,
            Fault::MeanOverChains => &norm * norm.map(|each| each.mean_dim(0, true, None)),
            Fault::HostCounter => norm.square() * (1.0 + 0.1 / (1.0 + self.updates.replace(self.updates.get() + 1.0))),
            Fault::GlobalNoise => norm.square() * norm.map(|each| Tensor::rand(each.size(), FLOAT_CPU) * 1e-5 + 1.0),
            Fault::ReadsBack if norm.to_number() > 1e9 => norm,
            Fault::Panics => norm.map(|each| each.view([7, 1, 1, -1])),
            _ => norm.square(),
        };
        let adversarial = match self.fault {
            Fault::LogOfSigmoid => -real.sigmoid().log() - (1.0 - fake.sigmoid()).log(),
            _ => (-real).softplus() + fake.softplus(),
        };
        Loss::new(adversarial).plus("penalty", penalty * 0.5)
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        let sign = if self.fault == Fault::WrongSign { 1.0 } else { -1.0 };
        Loss::new((game.fake_scores() * sign).softplus())
    }
}

plugin! {
    /// A penalty on the scores' size.
    pub struct AddedPenalty: Regularizer("added-penalty") {
        detached: bool = false,
    }
}

impl RegularizerSpec for AddedPenalty {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }
}

impl Regularizer for AddedPenalty {
    fn critic_loss(&self, game: &Game) -> Loss {
        let scores = game.real_scores();
        Loss::term("drift", if self.detached { scores.detach() } else { scores }.square() * 0.01)
    }
}

#[track_caller]
fn assert_caught(fault: &str, checks: &[Check], words: &str) {
    assert_fails(&format!("{{type: penalised, fault: {fault}}}"), checks, words);
}

#[test]
fn the_sound_versions_pass() {
    assert_conforms("penalised");
    assert_conforms("{type: penalised, fault: meant-detach}");
    assert_conforms("added-penalty");
}

#[test]
fn a_detached_penalty_is_named() {
    assert_caught("detached-penalty", &[Check::Reaches], "the critic's term `penalty` has no gradient");
    assert_fails("{type: added-penalty, detached: true}", &[Check::Reaches], "`drift`");
}

#[test]
fn a_half_detached_penalty_disagrees_with_its_slope() {
    assert_caught("half-detached", &[Check::Gradients], "`penalty` has a slope");
}

#[test]
fn a_root_of_squares_has_no_gradient_at_a_constant_critic() {
    assert_caught("root-of-squares", &[Check::Finite], "`penalty` is not finite when the critic scores everything 0");
}

#[test]
fn the_log_of_a_sigmoid_overflows() {
    assert_caught("log-of-sigmoid", &[Check::Finite], "`adversarial`");
}

#[test]
fn a_reduction_over_the_wrong_axis_is_caught() {
    assert_caught("norm-over-channels", &[Check::Axes], "the same numbers as images");
    assert_caught("sum-over-batch", &[Check::Axes], "8 copies of the batch");
}

#[test]
fn an_input_gradient_must_be_declared() {
    assert_caught("undeclared", &[Check::Needs], "batch norm");
}

#[test]
fn a_mean_over_chains_leaks() {
    assert_caught("mean-over-chains", &[Check::Chains], "critic 1 changes");
}

#[test]
fn state_outside_the_checkpoint_is_lost() {
    assert_caught("host-counter", &[Check::Resume, Check::Replay], "differs from an unbroken one");
    assert_caught("global-noise", &[Check::Resume], "differs from an unbroken one");
}

#[test]
fn a_branch_on_a_value_cannot_be_replayed() {
    assert_caught("reads-back", &[Check::Replay], "reads a value back");
}

#[test]
fn a_wrong_sign_learns_nothing() {
    assert_caught("wrong-sign", &[Check::Learns], "as far from the data");
}

#[test]
fn a_panic_is_reported() {
    assert_caught("panics", &[Check::Runs], "is invalid for input of size");
}
