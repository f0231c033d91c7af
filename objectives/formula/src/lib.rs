//! A loss that is typed into the spec.

mod evaluation;
mod operations;
mod program;
mod syntax;

use std::collections::BTreeMap;

use ganzoo_core::prelude::*;

use self::evaluation::Evaluation;
use self::program::{Program, SLOPES};

options! {
    /// A number that lasts from update to update. Each critic has its own.
    pub struct VariableSpec {
        /// Its value at the start.
        initial: f64 = 0.0,
        /// Its next value, which is averaged over the batch, and set after each update of the critic.
        update: String = String::new(),
    }
}

plugin! {
    /// Both players' losses as formulas, each minimised and averaged over the batch. It needs no rebuild.
    ///
    /// ```yaml
    /// objective:
    ///   type: formula
    ///   critic: f - r + weight * (slope_mixed - 1)^2
    ///   generator: -f
    ///   constants: {weight: 10}
    /// ```
    ///
    /// `r` and `f` are the scores of real and fake samples. `slope_real`, `slope_fake` and `slope_mixed` are the length
    /// of the critic's gradient at them, and at random points between them. There are `+ - * / ^`, `mean` over the batch,
    /// `min`, `max`, `clamp(x, low, high)`, `detach`, and `abs`, `cos`, `exp`, `ln`, `log`, `log1p`, `logsigmoid`, `relu`,
    /// `sigmoid`, `sign`, `sin`, `softplus`, `sqrt` and `tanh`. Letter case does not matter. Each variable is logged.
    pub struct FormulaSpec: Objective("formula") {
        /// What the critic minimises.
        critic: String = "softplus(-r) + softplus(f)".into(),
        /// What the generator minimises.
        generator: String = "softplus(-f)".into(),
        /// Named numbers, which a grid can vary.
        constants: BTreeMap<String, f64> = BTreeMap::new(),
        /// Named formulas that others may use. Each is worked out once.
        define: BTreeMap<String, String> = BTreeMap::new(),
        /// Named variables, each with an `initial` value and an `update`.
        variables: BTreeMap<String, VariableSpec> = BTreeMap::new(),
        /// The largest size of a critic's weight, if it has one.
        #[schemars(extend("exclusiveMinimum" = 0))]
        clip: Option<f64> = None,
        /// L2 decay on all of the critic but its last layer.
        #[schemars(range(min = 0))]
        feature_decay: f64 = 0.0,
        /// L2 decay on the critic's last layer.
        #[schemars(range(min = 0))]
        head_decay: f64 = 0.0,
    }
    recommends "defaults.yaml"
}

impl FormulaSpec {
    /// Whether any of its losses uses one of these names or functions.
    fn uses(&self, names: &[&str]) -> bool {
        Program::of(self).is_ok_and(|program| {
            let used = program.uses(program.of_critic().chain([&program.generator]));
            names.iter().any(|name| used.contains(name))
        })
    }
}

impl ObjectiveSpec for FormulaSpec {
    fn build(&self, setup: &Setup) -> Box<dyn Objective> {
        let variable =
            |(name, spec): (&String, &VariableSpec)| (name.to_lowercase(), setup.variable(name, spec.initial));
        let variables: BTreeMap<String, Variable> = self.variables.iter().map(variable).collect();
        Box::new(Formula {
            spec: self.clone(),
            program: Program::of(self).expect("a spec with faults is never built"),
            // A log's names last as long as the program, and these few bytes do too.
            log_names: variables.keys().map(|name| &*name.clone().leak()).collect(),
            variables,
        })
    }

    fn needs(&self) -> Needs {
        Needs { independent_scores: self.uses(&SLOPES) }
    }

    fn stops_gradient(&self) -> &[&str] {
        if self.uses(&["detach"]) { &["adversarial"] } else { &[] }
    }

    fn faults(&self) -> Vec<(String, String)> {
        Program::of(self).err().unwrap_or_default()
    }
}

struct Formula {
    spec: FormulaSpec,
    program: Program,
    variables: BTreeMap<String, Variable>,
    log_names: Vec<&'static str>,
}

impl Objective for Formula {
    fn critic_loss(&self, game: &Game) -> Loss {
        let mut evaluation = Evaluation::new(game, &self.program, &self.variables, self.program.of_critic());
        let mut loss = Loss::new(evaluation.value(&self.program.critic));
        for (name, variable) in self.log_names.iter().zip(self.variables.values()) {
            loss = loss.then_set(variable, evaluation.value(&self.program.updates[*name])).log(name, variable.get());
        }
        let decays = [(Part::Features, self.spec.feature_decay), (Part::Head, self.spec.head_decay)];
        decays
            .into_iter()
            .filter(|(_, strength)| *strength > 0.0)
            .fold(loss, |loss, (part, strength)| loss.decay(part, strength))
    }

    fn generator_loss(&self, game: &Game) -> Loss {
        let formula = &self.program.generator;
        Loss::new(Evaluation::new(game, &self.program, &self.variables, [formula]).value(formula))
    }

    fn project(&self, weights: &Tensor) -> Option<Tensor> {
        self.spec.clip.map(|clip| weights.clamp(-clip, clip))
    }
}
