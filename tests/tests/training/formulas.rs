//! Losses that are typed into the spec.

use ganzoo_tests::{Outcome, Sandbox};
use proptest::prelude::*;

use crate::fixtures::*;

/// Each crate's objective, and the same as a formula.
const TWINS: [(&str, &str); 5] = [
    ("hinge", "{type: formula, critic: relu(1 - r) + relu(1 + f), generator: -f}"),
    ("{type: wgan-clip, clip: 0.1}", "{type: formula, critic: f - r, generator: -f, clip: 0.1}"),
    (
        "{type: wgan-gp, lambda: 10}",
        "{type: formula, critic: f - r + weight * (slope_mixed - 1)^2, generator: -f, constants: {weight: 10}}",
    ),
    (
        "{type: fisher, rho: 0.1}",
        "{type: formula, critic: mean(f) - mean(r) + (lambda + excess * (rho / 2)) * excess, generator: -f,
          define: {excess: mean(r^2 + f^2) / 2 - 1}, constants: {rho: 0.1}, variables: {lambda: {update: lambda + excess * rho}},
          feature_decay: 1e-6, head_decay: 1e-3}",
    ),
    ("least-squares", "{type: formula, critic: ((R − 1) ** 2 + F^2) / 2, generator: 0.5 × (f-1)^2}"),
];

fn faults(block: &str) -> String {
    let spec = format!("data: ring\nobjective: {{type: formula, {block}}}");
    draft(&spec, &[]).check().err().map(|problems| problems.to_string()).unwrap_or_default()
}

#[test]
fn a_formula_gives_its_crates_weights() {
    for chains in ["chains={generator: 1}", "chains={generator: 2, critic: 2}"] {
        for twins in TWINS {
            let [own, typed] = [twins.0, twins.1].map(|objective| {
                let rates = [
                    "sampler={type: sgd, lr: 0.005, momentum: 0.5}",
                    "critic_sampler={type: sgd, lr: 0.005, momentum: 0.5}",
                ];
                let mut run = trainer(&vectors(), &[&format!("objective={objective}"), chains, rates[0], rates[1]]);
                assert!(run.replays(), "{:?}", run.obstacle());
                learn(&mut run, 20);
                run.gan.state.tensors()
            });
            for (name, tensor) in own.iter().filter(|(_, tensor)| tensor.numel() > 0) {
                assert!(largest_gap(tensor, &typed[name]) < 1e-6, "`{name}` of {}", twins.0);
            }
        }
    }
}

#[test]
fn arithmetic_has_the_usual_precedence() {
    let cases =
        [("-2^2", -4.0), ("2^3^2", 512.0), ("2^-1", 0.5), ("8 / 4 / 2", 1.0), ("1 - 2 - 3", -4.0), ("1 + 2 * 3", 7.0)];
    let functions =
        [("clamp(5, -1, 2)", 2.0), ("max(1e-1, .5)", 0.5), ("2^(0 * mean(r) + 3)", 8.0), ("ln(exp(2))", 2.0)];
    for (formula, expected) in cases.into_iter().chain(functions) {
        let mut run =
            trainer(&vectors(), &[&format!("objective={{type: formula, variables: {{x: {{update: '{formula}'}}}}}}")]);
        run.step();
        assert!(
            (run.gan.state.tensors()["objective.x"].sum(None).double_value(&[]) - expected).abs() < 1e-5,
            "{formula}"
        );
    }
}

#[test]
fn a_mistake_gets_its_key_its_column_and_the_nearest_name() {
    let cases = [
        (
            "critic: sofplus(-r) + f",
            "line 2: objective.critic: column 1: unknown function `sofplus`; did you mean `softplus`?",
        ),
        ("critic: f − r + slope_mix", "column 9: unknown name `slope_mix`; did you mean `slope_mixed`?"),
        ("generator: (f + 1", "objective.generator: column 7: found the end"),
        ("critic: 2r", "column 2: found `r`"),
        ("critic: 'min(r)'", "`min` takes 2 arguments, and is given 1"),
        ("critic: a, define: {a: b + r, b: a}", "objective.define.a: it uses itself"),
        ("constants: {r: 1}", "`r` already has a meaning"),
        ("variables: {k: {initial: 1}}", "objective.variables.k.update: column 1"),
        ("generator: r", "does not use `f`"),
        ("critic: 1 + 2", "uses no score"),
        (&format!("critic: {}r", "-".repeat(2000)), "at most 1000 characters"),
    ];
    for (block, message) in cases {
        assert!(faults(block).contains(message), "{block}: {}", faults(block));
    }
    assert_eq!(faults(&format!("critic: {}r", "-".repeat(998))), "");
}

#[test]
fn a_slope_brings_layer_norm_and_refuses_batch_norm() {
    let (spec, data) =
        ("{data: ring, objective: {type: formula, critic: f - r + slope_real^2}}", images([4, 8, 8, 1], 2));
    assert_eq!(draft(spec, &[]).resolve(&data).unwrap().to_value()["critic"]["norm"], "layer");
    assert!(draft(spec, &["critic.norm=batch"]).resolve(&data).unwrap_err().to_string().contains("use layer norm"));
}

#[test]
fn a_grid_varies_formulas_and_constants_and_verify_checks_them() {
    let sandbox = Sandbox::with_spec(&tiny_spec(
        "data: ring
objective: {type: formula, constants: {margin: 1}}
compare: {seeds: 1, grid: {objective.critic: [softplus(margin - r) + softplus(f), (r / margin - 1)^2 + f^2], objective.constants.margin: [1, 2]}}",
    ));
    sandbox.run("compare spec.yaml --out out --set eval.metrics=[swd]").ok();
    let mut rows = csv::Reader::from_path(sandbox.path("out/results.csv")).unwrap();
    let column = rows.headers().unwrap().iter().position(|name| name == "swd").unwrap();
    let scores: std::collections::BTreeSet<String> = rows.records().map(|row| row.unwrap()[column].into()).collect();
    assert_eq!(scores.len(), 4);

    let verify = |block: &str| Outcome::of(sandbox.command("verify").arg(format!("{{type: formula, {block}}}")));
    let naive = verify("critic: -log(sigmoid(r)) - log(1 - sigmoid(f))");
    assert!(naive.code == Some(1) && naive.stdout.contains("FAILED  finite at extreme"), "{naive:?}");
    verify("critic: rr").fails(2, &["column 1"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn any_text_is_a_formula_or_a_fault_with_a_column(text in "(r|f|x|é|1|\\.|e|mean|min|[-+*/^(), −]){0,14}") {
        let message = faults(&format!("critic: 'r + {text}'"));
        prop_assert!(message.is_empty() || message.contains("column"), "{}", message);
    }
}
