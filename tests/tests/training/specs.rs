//! Faulty specs, limits, and specs as people save them.

use ganzoo_engine::spec::Draft;
use ganzoo_tests::Sandbox;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixtures::{draft, images, pairs, vectors};

/// The message with which a spec is refused.
#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::default();
    sandbox.write("spec.yaml", bytes);
    let outcome = Draft::read(&sandbox.path("spec.yaml")).and_then(|draft| draft.load());
    format!("{:#}", outcome.err().expect("the spec is refused"))
}

#[test]
fn all_errors_come_at_once_with_line_key_and_nearest_name() {
    let spec = "data: ring\nobjective: wgan_gp\nsampler:\n  type: adam\n  lrr: 0.1\n  lr: .nan\ntrain:\n  batch: 0\n";
    let sandbox = Sandbox::with_spec(spec);
    let message = sandbox.run("train spec.yaml --out run").fails(2, &["4 problems"]);
    let expected = [
        ("line 2: objective:", "`wgan-gp`"),
        ("line 5: sampler.lrr:", "`lr`"),
        ("line 6: sampler.lr:", "finite"),
        ("line 8: train.batch:", "at least 1"),
    ];
    for (place, advice) in expected {
        assert!(message.lines().any(|line| line.contains(place) && line.contains(advice)), "{message}");
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
fn each_fault_is_named() {
    let faults = [
        ("", "data"),
        ("just words", "not a spec"),
        ("data: [ring", "not valid YAML"),
        ("data: ring\ndata: grid", "data"),
        ("data: ring\ntrian: {steps: 5}", "`train`"),
        ("data: ring\ntrain: {steps: 1.5}", "whole number"),
        ("data: ring\ntrain: 5", "train"),
        ("data: ring\nseed: -1", "seed"),
        ("data: ring\ndevice: gpu", "cuda:N"),
        ("data: ring\nsampler: {lrr: 0.1}", "`lr`"),
        ("data: ring\nsampler: {type: sghmc, betas: [0, 0.9]}", "sampler.betas"),
        ("data: ring\nsampler: {type: adam, betas: [0.5]}", "2 items"),
        ("data: ring\nsampler: {type: sghmc, burn_in: 150%}", "0% to 100%"),
        ("data: ring\nregularizers: [r1, r1]", "twice"),
        ("data: ring\ngenerator: dcgan", "needs images"),
        ("data: ring\naugment: [diffaugment]", "needs images"),
        ("data: ring\ngenerator: {norm: conditional-batch}", "conditional"),
        ("data: ring\nobjective: fisher\ncritic: {norm: batch}\ntrain: {batch: 1}", "2 or more"),
        ("data: npy", "data.path"),
        ("data: {type: npy, path: gone.npy}", "gone.npy"),
    ];
    for (spec, cause) in faults {
        let message = refusal(spec);
        assert!(message.contains(cause), "`{cause}` is not in `{message}`, for:\n{spec}");
    }
}

#[test]
fn a_gradient_penalty_with_batch_norm_is_refused_in_favour_of_layer_norm() {
    for loss in ["objective: wgan-gp", "objective: sobolev", "regularizers: [r1]", "regularizers: [r2]"] {
        let message = refusal(format!("data: ring\n{loss}\ncritic: {{type: mlp, norm: batch}}"));
        assert!(message.contains("line 3: critic.norm") && message.contains("layer norm"), "{message}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let aliases: String =
        (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))).collect();
    let oversized = [
        (format!("data: {}{}", "[".repeat(5000), "]".repeat(5000)), "not valid YAML"),
        (format!("a0: &a0 [x]\n{aliases}"), "not valid YAML"),
        (format!("data: ring\n#{}", " ".repeat(1 << 20)), "1 MiB"),
        (format!("data: ring\n? {}a\n: 1", "a.".repeat(20_000)), "a"),
        ("data: ring\ngenerator: {type: mlp, hidden: [1000000, 1000000]}".into(), "limit"),
        ("data: ring\ncritic: {type: mlp, hidden: [2000, 2000]}\nchains: {critic: 1000}".into(), "limit"),
        ("data: ring\nchains: {generator: 1e9}".into(), "at most"),
    ];
    for (spec, cause) in oversized {
        let message = refusal(&spec);
        assert!(message.contains(cause), "`{cause}` is not in `{message:.300}`");
    }
}

#[test]
fn what_check_prints_resolves_to_itself() {
    let sandbox = Sandbox::with_spec("data: ring\nobjective: fisher\nsampler: sghmc\n");
    let printed = sandbox.run("check spec.yaml").ok();
    sandbox.write("elsewhere/again.yaml", &printed);
    assert_eq!(sandbox.run("check elsewhere/again.yaml").ok(), printed);
    assert!(printed.contains("temperature") && !printed.contains('%'), "{printed}");
}

#[test]
fn every_pair_resolves_to_a_spec_that_resolves_to_itself() {
    let sets = [vectors(), images([4, 8, 8, 1], 2)];
    for ((objective, sampler), data) in pairs().flat_map(|pair| sets.iter().map(move |data| (pair, data))) {
        let text = format!("data: ring\nobjective: {objective}\nsampler: {sampler}\neval: {{metrics: []}}");
        let resolve = |text: &str| draft(text, &[]).resolve(data).unwrap().to_yaml().unwrap();
        let resolved = resolve(&text);
        assert_eq!(resolve(&resolved), resolved);
    }
}

#[test]
fn specs_as_windows_editors_save_them_are_the_same_spec() {
    let clean = "# Größe\ndata: ring\nsampler:\n  type: adam\n  lr: 1e-3\ntrain: {steps: 7}\n";
    let windows = clean.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let forms: [Vec<u8>; 7] = [
        clean.into(),
        windows.trim_end().into(),
        clean.replace('\n', " \t\r\n").into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        // Windows-1252.
        windows.chars().map(|letter| letter as u8).collect(),
    ];
    let (sandbox, data) = (Sandbox::default(), vectors());
    let specs = forms.map(|bytes| {
        sandbox.write("spec.yaml", bytes);
        Draft::read(&sandbox.path("spec.yaml")).unwrap().resolve(&data).unwrap().to_value()
    });
    assert_eq!((&specs[0]["sampler"]["lr"], &specs[0]["train"]["steps"]), (&1e-3.into(), &7.into()));
    specs.iter().for_each(|spec| assert_eq!(spec, &specs[0]));
    assert!(refusal("data: ring\r\ntrain:\r\n\tsteps: 7\r\n").contains("line 3"));
}

const KEYS: &str = "data objective sampler sampler.lr sampler.schedule sampler.schedule.end critic critic.hidden \
    critic_sampler generator.latent regularizers regularizers.0 labels labels.count chains.critic train train.steps \
    train.log_every eval.metrics eval.features speed.threads seed device . type";
const VALUES: &str = "null 0 -1 1.5 1e30 18446744073709551615 .inf 0% 50% true [] [[]] [0] [null] {} {type:\t1} \
    {type:\tnull} sghmc r1 [r1] mlp cyclical ''";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_settings_give_a_spec_or_problems_and_never_a_panic(
        settings in prop::collection::vec(
            (prop::sample::select(Vec::from_iter(KEYS.split(' '))), prop::sample::select(Vec::from_iter(VALUES.split(' ')))),
            1..4,
        ),
    ) {
        let mut draft = draft("data: ring", &[]);
        for (key, value) in settings {
            let _ = draft.set(&format!("{key}={value}"));
        }
        match draft.resolve(&vectors()) {
            Ok(spec) => prop_assert!(spec.train.steps > 0 && spec.train.log_every.get() > 0),
            Err(problems) => prop_assert!(!problems.0.is_empty()),
        }
    }
}
