//! A spec's formulas, parsed and checked, with all that needs no game worked out.

use std::collections::{BTreeMap, BTreeSet};

use ganzoo_core::spec::nearest;

use crate::FormulaSpec;
use crate::operations::{self, Operand, functions};
use crate::syntax::{Expression, Mistake, Word, parse};

pub const SCORES: [&str; 2] = ["r", "f"];
pub const SLOPES: [&str; 3] = ["slope_real", "slope_fake", "slope_mixed"];
/// Each may nest within another, so this bounds the stack.
const MOST_DEFINITIONS: usize = 32;

/// The dotted key of a formula, and what is wrong with it.
pub type Fault = (String, String);

pub struct Program {
    pub critic: Expression,
    pub generator: Expression,
    pub definitions: BTreeMap<String, Expression>,
    /// Each variable's next value.
    pub updates: BTreeMap<String, Expression>,
}

impl Program {
    /// The program of `spec`, or every fault.
    pub fn of(spec: &FormulaSpec) -> Result<Self, Vec<Fault>> {
        let (names, mut faults) = names(spec);
        let constants = spec.constants.iter().map(|(name, value)| (name.to_lowercase(), *value)).collect();
        let mut compile = |key: String, text: &str| {
            let compiled = parse(text).and_then(|tree| simplify(tree, &names, &constants));
            compiled.map_err(|mistake| faults.push((key, mistake.describe(text)))).unwrap_or(Expression::Number(0.0))
        };
        let program = Self {
            critic: compile("critic".into(), &spec.critic),
            generator: compile("generator".into(), &spec.generator),
            definitions: (spec.define.iter())
                .map(|(name, text)| (name.to_lowercase(), compile(format!("define.{name}"), text)))
                .collect(),
            updates: (spec.variables.iter())
                .map(|(name, it)| (name.to_lowercase(), compile(format!("variables.{name}.update"), &it.update)))
                .collect(),
        };
        if faults.is_empty() {
            faults = program.faults();
        }
        if faults.is_empty() { Ok(program) } else { Err(faults) }
    }

    fn faults(&self) -> Vec<Fault> {
        let circular = self.definitions.iter().filter(|(name, tree)| self.uses([*tree]).contains(name.as_str()));
        let mut faults: Vec<Fault> =
            circular.map(|(name, _)| (format!("define.{name}"), "it uses itself".into())).collect();
        let of_fakes = ["f", "slope_fake", "slope_mixed"];
        if !SCORES.iter().chain(&SLOPES).any(|name| self.uses([&self.critic]).contains(name)) {
            faults.push(("critic".into(), "it uses no score and no slope, so the critic would not learn".into()));
        }
        if !of_fakes.iter().any(|name| self.uses([&self.generator]).contains(name)) {
            faults.push(("generator".into(), "it does not use `f`, so the generator would not learn".into()));
        }
        faults
    }

    /// The formulas of the critic's turn.
    pub fn of_critic(&self) -> impl Iterator<Item = &Expression> {
        std::iter::once(&self.critic).chain(self.updates.values())
    }

    /// Every name and function in `trees`, and in the definitions that they use.
    pub fn uses<'a>(&'a self, trees: impl IntoIterator<Item = &'a Expression>) -> BTreeSet<&'a str> {
        let (mut used, mut waiting) = (BTreeSet::new(), Vec::from_iter(trees));
        while let Some(tree) = waiting.pop() {
            match tree {
                Expression::Number(_) => {}
                Expression::Name(name) if used.insert(name.text.as_str()) => {
                    waiting.extend(self.definitions.get(&name.text))
                }
                Expression::Name(_) => {}
                Expression::Call(function, arguments) => {
                    used.insert(&function.text);
                    waiting.extend(arguments);
                }
                Expression::Negative(inner) => waiting.push(inner),
                Expression::Binary(_, sides) => waiting.extend(sides.iter()),
            }
        }
        used
    }
}

/// The names that formulas may use, and the faults of those that the spec adds.
fn names(spec: &FormulaSpec) -> (Vec<String>, Vec<Fault>) {
    let (mut names, mut faults) = (Vec::from_iter(SCORES.into_iter().chain(SLOPES).map(String::from)), Vec::new());
    let own = (spec.constants.keys().map(|name| ("constants", name)))
        .chain(spec.define.keys().map(|name| ("define", name)))
        .chain(spec.variables.keys().map(|name| ("variables", name)));
    for (block, name) in own {
        let (key, plain) = (format!("{block}.{name}"), name.to_lowercase());
        if !matches!(parse(name), Ok(Expression::Name(_))) {
            faults.push((key, "a name is made of letters, digits and `_`, and does not start with a digit".into()));
        } else if names.contains(&plain) || functions().any(|(function, _)| function == plain) {
            faults.push((key, format!("`{name}` already has a meaning")));
        }
        names.push(plain);
    }
    if spec.define.len() > MOST_DEFINITIONS {
        faults.push(("define".into(), format!("there are at most {MOST_DEFINITIONS} definitions")));
    }
    (names, faults)
}

/// Checks each name and call, and works out all that is made of numbers and constants alone.
fn simplify(tree: Expression, names: &[String], constants: &BTreeMap<String, f64>) -> Result<Expression, Mistake> {
    let inner = |tree| simplify(tree, names, constants);
    let number = |tree: &Expression| if let Expression::Number(it) = tree { Some(Operand::Number(*it)) } else { None };
    let folded = |operand: Option<Operand>, tree| {
        if let Some(Operand::Number(it)) = operand { Expression::Number(it) } else { tree }
    };
    Ok(match tree {
        Expression::Number(_) => tree,
        Expression::Name(name) if names.contains(&name.text) => {
            constants.get(&name.text).map_or(Expression::Name(name), |value| Expression::Number(*value))
        }
        Expression::Name(name) => return Err(unknown("name", &name, names.iter().map(String::as_str))),
        Expression::Negative(operand) => {
            let operand = inner(*operand)?;
            folded(number(&operand).map(operations::negative), Expression::Negative(operand.into()))
        }
        Expression::Binary(operator, sides) => {
            let [left, right] = *sides;
            let sides = [inner(left)?, inner(right)?];
            let result =
                number(&sides[0]).zip(number(&sides[1])).map(|(left, right)| operations::apply(operator, left, right));
            folded(result, Expression::Binary(operator, sides.into()))
        }
        Expression::Call(name, arguments) => {
            let function = functions().find(|(function, _)| *function == name.text);
            let (_, count) =
                function.ok_or_else(|| unknown("function", &name, functions().map(|(function, _)| function)))?;
            if arguments.len() != count {
                let message = format!("`{}` takes {count} arguments, and is given {}", name.text, arguments.len());
                return Err(Mistake::at(
                    &name,
                    if count == 1 { message.replace("arguments", "argument") } else { message },
                ));
            }
            let arguments = arguments.into_iter().map(inner).collect::<Result<Vec<_>, _>>()?;
            let numbers: Option<Vec<Operand>> = arguments.iter().map(number).collect();
            folded(numbers.map(|numbers| operations::call(&name.text, &numbers)), Expression::Call(name, arguments))
        }
    })
}

fn unknown<'a>(what: &str, word: &Word, known: impl Iterator<Item = &'a str>) -> Mistake {
    Mistake::at(word, format!("unknown {what} `{}`; {}", word.text, nearest(&word.text, known)))
}
