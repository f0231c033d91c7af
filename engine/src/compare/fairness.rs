//! Gives variants their defaults in such a way that they differ only where they should.
//!
//! Defaults follow from the data, the labels and the plugins that a variant chooses. They never follow from an option,
//! a regularizer or an augmentation, or an ablation would change more than it says. The networks are the exception:
//! what one variant needs of them, all variants on the same data get.

use std::collections::HashMap;

use crate::spec::defaults::add_missing;
use crate::spec::type_name;
use crate::spec::{Draft, Peers};
use ganzoo_core::data::Dataset;
use serde_json::{Value, json};

use super::change::{Change, Override};

const NETWORKS: [&str; 2] = ["generator", "critic"];

/// A spec with overrides, which remembers those that its defaults may follow from.
#[derive(Clone)]
pub struct Varied {
    pub whole: Draft,
    choices: Draft,
}

impl Varied {
    /// A spec that is shared by the variants, so that its defaults may follow from all of it.
    pub fn new(base: Draft) -> Self {
        Self { choices: base.clone(), whole: base }
    }

    pub fn among(self, peers: &Peers) -> Self {
        Self { whole: self.whole.among(peers), choices: self.choices.among(peers) }
    }

    pub fn changed(&self, change: &Change) -> Self {
        let mut varied = self.clone();
        for one in change.in_order() {
            one.apply_to(&mut varied.whole);
            if let Some(value) = choice_in(one) {
                Override { value, ..one.clone() }.apply_to(&mut varied.choices);
            }
        }
        varied
    }
}

/// The part of an override that defaults may follow from.
fn choice_in(one: &Override) -> Option<Value> {
    let plugin = type_name(&one.value).filter(|_| one.depth() == 0);
    match one.block().as_str() {
        // An empty value asks for the default in place of the shared spec's value.
        _ if one.value.is_null() => Some(Value::Null),
        "data" | "labels" | "eval" | "init" => Some(one.value.clone()),
        // A whole sampler is a method, which the critic follows as it does in a run alone.
        "sampler" | "critic_sampler" => plugin.map(|_| one.value.clone()),
        "objective" | "generator" | "critic" | "update" => plugin.map(Value::from),
        _ => None,
    }
}

/// What the variants' plugins recommend for each network of each data set.
#[derive(Default)]
pub struct SharedNetworks(HashMap<(String, String), Value>);

impl SharedNetworks {
    /// Notes what `varied` would get alone. Where two variants disagree, the first has its way.
    pub fn include(&mut self, varied: &Varied, data: &Dataset, fingerprint: &str) {
        let alone = varied.whole.recommendations(data);
        for network in NETWORKS {
            add_missing(self.of(fingerprint, network, &alone[network]), &alone[network]);
        }
    }

    /// The draft with its defaults settled, once every variant has been included.
    pub fn settle(&mut self, varied: &Varied, data: &Dataset, fingerprint: &str) -> Draft {
        let own = varied.choices.recommendations(data);
        let networks = NETWORKS.map(|network| (network, self.of(fingerprint, network, &own[network]).clone()));
        // The rates must suit the networks that all variants get, as if the shared spec had asked for them.
        let mut choices = varied.choices.clone();
        for (network, shared) in &networks {
            let mut block = choices.get(network).cloned().unwrap_or_default();
            add_missing(&mut block, shared);
            choices.apply(network, &block, network);
        }
        let mut defaults = choices.recommendations(data);
        networks.into_iter().for_each(|(network, shared)| defaults[network] = shared);
        varied.whole.clone().with_defaults(defaults)
    }

    fn of(&mut self, fingerprint: &str, network: &str, block: &Value) -> &mut Value {
        let name = type_name(block).unwrap_or_default();
        self.0.entry((fingerprint.into(), format!("{network} {name}"))).or_insert_with(|| json!({"type": name}))
    }
}
