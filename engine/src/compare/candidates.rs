//! The settings that each variant is tuned over, with their defaults settled.

use std::collections::{BTreeMap, BTreeSet};

use crate::spec::{Draft, Peers};
use anyhow::Result;

use super::change::Change;
use super::data_cache::DataCache;
use super::design::Design;
use super::fairness::{SharedNetworks, Varied};
use super::names;

/// One setting of a variant.
pub struct Candidate {
    pub name: String,
    pub draft: Draft,
}

/// Each variant's candidates. A variant skips the keys that it lacks, so it may have fewer than another.
pub fn of(design: &Design, data_cache: &DataCache) -> Result<Vec<Vec<Candidate>>> {
    let mut settings: Vec<Vec<Change>> = Vec::new();
    for variant in &design.variants {
        let (data, _) = data_cache.get(&variant.draft.whole.data()?)?;
        let applicable = design.search.iter().map(|setting| {
            let plugins = variant.draft.changed(&setting.filtered(|one| one.depth() == 0));
            // A variant that does not resolve gets every key, and its faults are reported later.
            let spec = plugins.whole.resolve(&data).ok();
            setting.filtered(|one| one.depth() == 0 || spec.as_ref().is_none_or(|spec| spec.has(&one.key)))
        });
        settings.push(applicable.collect());
    }
    // A key that no variant has is most likely misspelt, so all get it, and say what is wrong.
    let used: BTreeSet<&String> = settings.iter().flatten().flat_map(|it| &it.overrides).map(|one| &one.key).collect();

    let mut peers: BTreeMap<String, Peers> = BTreeMap::new();
    for variant in &design.variants {
        let own = peers.entry(data_cache.get(&variant.draft.whole.data()?)?.1.fingerprint).or_default();
        design.search.iter().for_each(|setting| own.include(&variant.draft.changed(setting).whole));
    }

    let (mut networks, mut variants) = (SharedNetworks::default(), Vec::new());
    for (variant, applicable) in design.variants.iter().zip(&settings) {
        let (data, info) = data_cache.get(&variant.draft.whole.data()?)?;
        let mut tried: Vec<(String, Varied)> = Vec::new();
        for (setting, own) in design.search.iter().zip(applicable) {
            let is_own = |key: &String| own.overrides.iter().any(|one| one.key == *key);
            let setting = setting.filtered(|one| is_own(&one.key) || !used.contains(&one.key));
            let name = names::joined(&[&setting.name]);
            if tried.iter().all(|(other, _)| *other != name) {
                let varied = variant.draft.changed(&setting).among(&peers[&info.fingerprint]);
                networks.include(&varied, &data, &info.fingerprint);
                tried.push((name, varied));
            }
        }
        variants.push((data, info, tried));
    }
    let settled = variants.into_iter().map(|(data, info, tried)| {
        let settle = |(name, varied)| Candidate { name, draft: networks.settle(&varied, &data, &info.fingerprint) };
        tried.into_iter().map(settle).collect()
    });
    Ok(settled.collect())
}
