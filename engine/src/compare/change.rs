//! Overrides of a spec, as a grid or a named block gives them.

use crate::spec::Draft;
use serde_json::{Map, Value};

use super::names;

const MAX_NAME_CHARS: usize = 200;

/// A value for a dotted key.
#[derive(Clone)]
pub struct Override {
    pub key: String,
    pub value: Value,
    /// The dotted path at which it was written.
    pub written_at: String,
}

impl Override {
    /// The top-level key that it changes.
    pub fn block(&self) -> String {
        self.key.split('.').next().unwrap_or_default().to_lowercase().replace('-', "_")
    }

    /// How far below the top it reaches. Naming a plugin by its `type` counts as naming it by its block.
    pub fn depth(&self) -> usize {
        self.key.trim_end_matches(".type").matches('.').count()
    }

    pub fn apply_to(&self, draft: &mut Draft) {
        draft.apply(&self.key, &self.value, &self.written_at);
    }
}

/// Overrides with a name.
#[derive(Clone, Default)]
pub struct Change {
    /// Empty if there are no overrides to name it for.
    pub name: String,
    pub written_at: String,
    pub overrides: Vec<Override>,
}

impl Change {
    /// Each entry of the block that stands at `path`.
    pub fn named(block: &Map<String, Value>, path: &str) -> Vec<Self> {
        let change = |(name, overrides): (&String, &Value)| {
            let written_at = format!("{path}.{name}");
            let overrides = overrides.as_object().into_iter().flatten().map(|(key, value)| Override {
                key: key.clone(),
                value: value.clone(),
                written_at: format!("{written_at}.{key}"),
            });
            Self { name: name.clone(), overrides: overrides.collect(), written_at }
        };
        block.iter().map(change).collect()
    }

    /// Every combination of the grid that stands at `path`, with the last axis turning fastest.
    pub fn combinations(grid: &Map<String, Value>, path: &str) -> Vec<Self> {
        let mut all = vec![Vec::new()];
        // An empty axis is reported, and must not hide the faults of the others.
        for (key, axis) in grid.iter().filter(|(_, axis)| !values(axis).is_empty()) {
            let choices = values(axis).iter().enumerate().map(|(index, value)| Override {
                key: key.clone(),
                value: value.clone(),
                written_at: format!("{path}.{key}.{index}"),
            });
            all = all.iter().flat_map(|start| choices.clone().map(move |it| [&start[..], &[it]].concat())).collect();
        }
        all.into_iter().map(|overrides| Self::of(overrides, path)).collect()
    }

    /// Only the overrides that `keep` holds for, named for them.
    pub fn filtered(&self, keep: impl Fn(&Override) -> bool) -> Self {
        Self::of(self.overrides.iter().filter(|it| keep(it)).cloned().collect(), &self.written_at)
    }

    fn of(overrides: Vec<Override>, written_at: &str) -> Self {
        let pairs: Vec<_> = overrides.iter().map(|it| (it.key.as_str(), &it.value)).collect();
        Self { name: names::of_combination(&pairs), written_at: written_at.into(), overrides }
    }

    /// The overrides in the order to apply them. Choosing another plugin drops its options, so `sampler` must come
    /// before `sampler.lr`.
    pub fn in_order(&self) -> Vec<&Override> {
        let mut overrides = Vec::from_iter(&self.overrides);
        overrides.sort_by_key(|it| it.depth());
        overrides
    }

    /// Where it sets what a comparison must hold fixed, and why it may not.
    pub fn faults(&self, has_budget: bool) -> impl Iterator<Item = (&str, &'static str)> {
        self.overrides.iter().filter_map(move |it| {
            let sets_steps = it.key.eq_ignore_ascii_case("train.steps") || it.value.get("steps").is_some();
            let message = match it.block().as_str() {
                "seed" => "cannot vary here; use `compare.seeds`",
                "compare" => "a comparison cannot hold another",
                "train" if has_budget && sets_steps => "cannot set `train.steps`, since `compare.budget` does",
                _ => return None,
            };
            Some((it.written_at.as_str(), message))
        })
    }

    /// Whether a user's name for it can stand in a table.
    pub fn is_well_named(&self) -> bool {
        let name = &self.name;
        !name.trim().is_empty() && !name.contains(char::is_control) && name.chars().count() <= MAX_NAME_CHARS
    }
}

pub fn values(axis: &Value) -> &[Value] {
    axis.as_array().map_or(&[], Vec::as_slice)
}
