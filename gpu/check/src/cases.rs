//! What is trained: every plugin that takes part in an update, and every norm and label head.

use std::path::Path;

use ganzoo_core::anyhow::Result;
use ganzoo_core::data::Dataset;
use ganzoo_core::registry::{self, Entry, Kind};
use ganzoo_engine::spec::Draft;
use ganzoo_engine::spec::Spec;

use crate::fixtures;

/// The rate falls within these few steps, so that a number frozen in a graph shows.
const BASE: &str = "
data: ring
sampler: {schedule: {type: linear, start: 1, end: 4, floor: 0.1}}
critic_sampler: {schedule: {type: linear, start: 1, end: 4, floor: 0.1}}
train: {steps: 5, batch: 16, critic_steps: 1}
eval: {metrics: []}
";
/// On deep networks an adaptive sampler magnifies rounding past any useful limit.
const ON_IMAGES: &str = "sampler.type=sgd sampler.lr=1e-4 critic_sampler.type=sgd critic_sampler.lr=1e-4";
const CHAINS: &str = "chains.generator=4 chains.critic=2";

#[derive(Clone)]
pub struct Case {
    images: bool,
    /// Assignments, as `--set` takes them, with spaces between.
    settings: String,
}

impl Case {
    pub fn on_vectors(settings: &str) -> Self {
        Self { images: false, settings: settings.into() }
    }

    pub fn on_images(settings: &str) -> Self {
        Self { images: true, settings: settings.into() }
    }

    /// The same case, with further settings.
    pub fn with(&self, settings: &str) -> Self {
        Self { settings: format!("{} {settings}", self.settings), ..*self }
    }

    pub fn name(&self) -> String {
        format!("{} on {}", self.settings, if self.images { "images" } else { "vectors" })
    }

    pub fn load(&self) -> Result<(Spec, Dataset)> {
        let data = if self.images { fixtures::images(0, 16) } else { fixtures::vectors(0) };
        let mut draft = Draft::parse(BASE, "check", Path::new(""))?;
        let all = ON_IMAGES.split(' ').filter(|_| self.images).chain(self.settings.split(' '));
        all.into_iter().try_for_each(|setting| draft.set(setting))?;
        // Networks are made narrow, whichever they are. Interleaved chains draw their noise in another order.
        let spec = draft.resolve(&data)?.to_value();
        for (player, options) in ["generator", "critic"].map(|player| (player, spec[player].as_object())) {
            for (option, value) in options.into_iter().flatten() {
                let is_random = option.contains("dropout") || option.contains("noise");
                if option == "width" {
                    draft.set(&format!("{player}.width=8"))?;
                } else if option == "size" {
                    draft.set(&format!("{player}.size=16"))?;
                } else if is_random && self.settings.contains("chains.") {
                    draft.set(&format!("{player}.{option}={}", if value.is_boolean() { "false" } else { "0" }))?;
                }
            }
        }
        Ok((draft.resolve(&data)?, data))
    }
}

/// Those of `candidates` that are valid specs or, if none is, the first, which will then fail and say why.
fn valid(candidates: Vec<Case>) -> Vec<Case> {
    let valid: Vec<Case> = candidates.iter().filter(|case| case.load().is_ok()).cloned().collect();
    if valid.is_empty() { candidates[..1].into() } else { valid }
}

fn on_both(settings: &str) -> Vec<Case> {
    vec![Case::on_vectors(settings), Case::on_images(settings)]
}

fn names(kind: Kind) -> impl Iterator<Item = &'static str> {
    registry::entries(kind).into_iter().map(|entry: &Entry| entry.name)
}

pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    for objective in names(Kind::Objective) {
        cases.extend(valid(on_both(&format!("objective={objective}"))));
    }
    for objective in names(Kind::Objective) {
        let pair = |sampler| Case::on_vectors(&format!("objective={objective} sampler.type={sampler}"));
        cases.extend(names(Kind::Sampler).map(pair));
    }
    for (kind, key) in [(Kind::Regularizer, "regularizers"), (Kind::Augmentation, "augment")] {
        for name in names(kind) {
            let plain = on_both(&format!("objective=standard {key}=[{name}]"));
            let needs_labels = plain.iter().all(|case| case.load().is_err());
            cases.extend(valid(
                plain.iter().map(|case| if needs_labels { case.with("labels={}") } else { case.clone() }).collect(),
            ));
        }
    }
    cases.extend(names(Kind::Update).map(|rule| Case::on_vectors(&format!("objective=fisher update={rule}"))));
    cases.extend(names(Kind::Head).map(|head| Case::on_vectors(&format!("objective=standard labels.head={head}"))));
    cases.extend(on_both("objective=standard critic.pack=4 regularizers=[r1] regularizers.0.every=2"));
    for (kind, key) in [(Kind::Generator, "generator"), (Kind::Critic, "critic")] {
        for name in names(kind) {
            let mut candidates = on_both(&format!("objective=standard {key}={name}"));
            // The penalty takes a second derivative through the critic.
            for (norm, objective) in [("batch", "fisher"), ("layer", "wgan-gp"), ("spectral", "hinge")] {
                let case = Case::on_images(&format!("objective={objective} {key}={name} {key}.norm={norm}"));
                candidates.push(case.with(CHAINS));
            }
            if candidates.last().is_some_and(|with_norm| with_norm.load().is_err()) {
                candidates.push(Case::on_images(&format!("objective=wgan-gp {key}={name}")).with(CHAINS));
            }
            cases.extend(valid(candidates));
        }
    }
    let labelled = [
        "objective=hinge critic.norm=spectral labels.head=projection generator.norm=conditional-batch",
        "objective=hinge labels.head=projection generator.norm=conditional-batch chains.generator=2 speed.resident_mib=0",
        "objective=fisher critic=conv-ssl labels.head=k-plus-one labels.count=9 regularizers=[iic]",
        "objective=standard labels={} regularizers=[fixmatch] regularizers.0.confidence=0 regularizers.0.start=2",
    ];
    cases.extend(labelled.map(Case::on_images));
    cases.push(Case::on_vectors(
        "objective=standard labels.head=fake-class labels.conditional=true train.critic_steps=3",
    ));
    cases
}
