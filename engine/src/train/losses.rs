//! What each player minimises: the objective, the regularizers and the labels' terms.

use ganzoo_core::augment::Augmentation;
use ganzoo_core::game::{Game, Loss, Turn};
use ganzoo_core::objective::{Objective, Regularizer, Setup};
use ganzoo_core::state::State;
use ganzoo_torch::digest_of_fields;

use crate::spec::{Labels, Spec};

/// Which terms a gradient is taken of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Terms {
    /// Those that join every update.
    Main,
    /// Those of the regularizer at this place in the spec, whose `every` is over 1.
    Lazy(usize),
}

struct BuiltRegularizer {
    regularizer: Box<dyn Regularizer>,
    turns: Vec<Turn>,
    every: u64,
    reads_logits: bool,
}

/// The plugins that see the game.
pub struct Losses {
    /// The objective.
    pub objective: Box<dyn Objective>,
    /// What the critic's input goes through.
    pub augmentations: Vec<Box<dyn Augmentation>>,
    regularizers: Vec<BuiltRegularizer>,
    labels: Option<Labels>,
    setup: Setup,
}

impl Losses {
    /// Builds those of `spec`, with their variables in `state`.
    pub(super) fn new(spec: &Spec, state: &State) -> Self {
        let setup = Setup::new(state.clone(), spec.chains.critic, spec.chains.generator);
        let regularizers = spec.regularizers.iter().map(|plugin| BuiltRegularizer {
            regularizer: plugin.build(&setup.scope(&format!("regularizer.{}", plugin.name()))),
            turns: plugin.turns().into(),
            every: plugin.every(),
            reads_logits: plugin.reads_logits(),
        });
        // An augmentation may be listed twice.
        let augmentations = spec.augment.iter().enumerate();
        let augmentations =
            augmentations.map(|(index, plugin)| plugin.build(&setup.scope(&format!("augment.{index}"))));
        Self {
            objective: spec.objective.build(&setup.scope("objective")),
            augmentations: augmentations.collect(),
            regularizers: regularizers.collect(),
            labels: spec.labels.clone(),
            setup,
        }
    }

    /// Sets the scheduled numbers for the updates after `step` generator steps.
    pub fn set_clock(&self, step: u64) {
        self.setup.set_clock(step);
    }

    /// The lazy terms of a player.
    pub fn lazy(&self, turn: Turn) -> impl Iterator<Item = Terms> {
        let is_lazy = move |built: &BuiltRegularizer| built.every > 1 && built.turns.contains(&turn);
        self.regularizers
            .iter()
            .enumerate()
            .filter(move |(_, built)| is_lazy(built))
            .map(|(index, _)| Terms::Lazy(index))
    }

    /// One in how many updates the terms join, which is also what their gradient is multiplied by.
    pub fn period(&self, terms: Terms) -> u64 {
        match terms {
            Terms::Main => 1,
            Terms::Lazy(index) => self.regularizers[index].every,
        }
    }

    /// The loss of a player.
    pub fn of(&self, turn: Turn, terms: Terms, game: &Game) -> Loss {
        if let Terms::Lazy(index) = terms {
            return self.regularizers[index].loss(turn, game);
        }
        let loss = self.adversarial(turn, game).and(self.cross_entropy(turn, game));
        let loss = self.steady(turn, true).fold(loss, |loss, built| loss.and(built.loss(turn, game)));
        let observers = self.augmentations.iter().filter(|_| turn == Turn::Critic);
        observers.fold(loss, |loss, augmentation| loss.and(tch::no_grad(|| augmentation.observe(game))))
    }

    /// The objective's loss, with the regularizers that need no labels.
    pub fn adversarial(&self, turn: Turn, game: &Game) -> Loss {
        // Regularizers go first, so that a pass made for an input gradient also gives the objective its scores.
        let extra: Vec<Loss> = self.steady(turn, false).map(|built| built.loss(turn, game)).collect();
        let own = match turn {
            Turn::Critic => self.objective.critic_loss(game),
            Turn::Generator => self.objective.generator_loss(game),
        };
        extra.into_iter().fold(own, Loss::and)
    }

    /// The regularizers that join each of a player's updates, and that read logits or do not.
    fn steady(&self, turn: Turn, reading_logits: bool) -> impl Iterator<Item = &BuiltRegularizer> {
        let joins = move |built: &&BuiltRegularizer| built.every == 1 && built.turns.contains(&turn);
        self.regularizers.iter().filter(joins).filter(move |built| built.reads_logits == reading_logits)
    }

    /// That of the labelled batch for the critic, and of the fakes' classes for a conditional generator.
    fn cross_entropy(&self, turn: Turn, game: &Game) -> Loss {
        let Some(labels) = &self.labels else { return Loss::default() };
        let (output, samples, weight) = match (turn, game.labelled()) {
            (Turn::Critic, Some(labelled)) => (game.labelled_output(), labelled, labels.critic_weight),
            (Turn::Generator, _) if labels.conditional && labels.generator_weight > 0.0 => {
                (game.fake_output(), game.fake(), labels.generator_weight)
            }
            _ => return Loss::default(),
        };
        Loss::term("labels", output.cross_entropy(samples.classes().expect("these samples have classes")) * weight)
    }

    /// Changes whenever a field of one of these plugins does.
    pub(super) fn digest(&self) -> Vec<u64> {
        let regularizers = self.regularizers.iter().map(|built| digest_of_fields(&*built.regularizer));
        let augmentations = self.augmentations.iter().map(|augmentation| digest_of_fields(&**augmentation));
        regularizers.chain(augmentations).chain([digest_of_fields(&*self.objective)]).collect()
    }
}

impl BuiltRegularizer {
    fn loss(&self, turn: Turn, game: &Game) -> Loss {
        match turn {
            Turn::Critic => self.regularizer.critic_loss(game),
            Turn::Generator => self.regularizer.generator_loss(game),
        }
    }
}
