//! A program's formulas in one game.

use std::collections::{BTreeMap, HashMap};

use ganzoo_core::prelude::*;

use crate::operations::{self, Operand};
use crate::program::{Program, SLOPES};
use crate::syntax::Expression;

/// Works each name out once.
pub struct Evaluation<'a> {
    game: &'a Game<'a>,
    program: &'a Program,
    known: HashMap<&'a str, Operand>,
}

impl<'a> Evaluation<'a> {
    /// Ready for these `formulas`.
    pub fn new(
        game: &'a Game,
        program: &'a Program,
        variables: &'a BTreeMap<String, Variable>,
        formulas: impl IntoIterator<Item = &'a Expression>,
    ) -> Self {
        let mut known: HashMap<&str, Operand> =
            variables.iter().map(|(name, variable)| (name.as_str(), Operand::Value(variable.get()))).collect();
        // Slopes go first, since their passes also give the scores.
        let used = program.uses(formulas);
        for name in SLOPES.into_iter().filter(|name| used.contains(name)) {
            let gradient = match name {
                "slope_real" => game.gradient(game.real()),
                "slope_fake" => game.gradient(game.fake()),
                _ => game.gradient(&game.between()),
            };
            known.insert(name, Operand::Value(gradient.norm()));
        }
        Self { game, program, known }
    }

    pub fn value(&mut self, formula: &'a Expression) -> Value {
        match self.operand(formula) {
            Operand::Value(value) => value,
            Operand::Number(number) => self.game.fake_scores().mean().map(|like| like.full_like(number)),
        }
    }

    fn operand(&mut self, tree: &'a Expression) -> Operand {
        match tree {
            Expression::Number(number) => Operand::Number(*number),
            Expression::Name(name) => self.named(&name.text),
            Expression::Negative(inner) => operations::negative(self.operand(inner)),
            Expression::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.operand(side));
                operations::apply(*operator, left, right)
            }
            Expression::Call(function, arguments) => {
                let arguments: Vec<Operand> = arguments.iter().map(|argument| self.operand(argument)).collect();
                operations::call(&function.text, &arguments)
            }
        }
    }

    fn named(&mut self, name: &'a str) -> Operand {
        if let Some(operand) = self.known.get(name) {
            return operand.clone();
        }
        let operand = match name {
            "r" => Operand::Value(self.game.real_scores()),
            "f" => Operand::Value(self.game.fake_scores()),
            _ => self.operand(&self.program.definitions[name]),
        };
        self.known.insert(name, operand.clone());
        operand
    }
}
