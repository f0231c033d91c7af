//! Ordering and listing the names of files and classes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

/// The label of a sample that has no class.
pub const UNLABELLED: i64 = -1;

/// A sort key that ignores letter case, puts `2` before `10`, and keeps each folder's files together.
pub fn natural_key(name: &[u8]) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * name.len() + 8);
    for run in name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits);
        } else {
            key.extend(run.iter().map(|&byte| if byte == b'/' { 1 } else { byte.to_ascii_lowercase() }));
        }
    }
    // The name itself breaks ties.
    key.push(0);
    key.extend(name);
    key
}

/// Class names in natural order, each with its index.
pub struct Classes {
    pub names: Vec<String>,
    indices: HashMap<String, i64>,
}

impl Classes {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<String> = BTreeSet::from_iter(names).into_iter().map(str::to_owned).collect();
        names.sort_by_cached_key(|name| natural_key(name.as_bytes()));
        Self { indices: names.iter().cloned().zip(0..).collect(), names }
    }

    pub fn index(&self, name: &str) -> Option<i64> {
        self.indices.get(name).copied()
    }

    /// Lists the classes, and those that may be one class typed in two ways. `Aa` and `AA` can differ, so they stay apart.
    pub fn notes(&self) -> Vec<String> {
        let mut spellings = BTreeMap::<String, Vec<&str>>::new();
        for name in &self.names {
            let plain = name.nfkc().collect::<String>().to_lowercase();
            spellings.entry(plain.trim_end_matches('.').into()).or_default().push(name);
        }
        let alike: Vec<_> =
            spellings.values().filter(|names| names.len() > 1).map(|names| names.join(" and ")).collect();
        let all = (!self.names.is_empty()).then(|| format!("{} classes: {}", self.names.len(), listed(&self.names)));
        let warning = (!alike.is_empty()).then(|| format!("warning: these are separate classes: {}", listed(&alike)));
        all.into_iter().chain(warning).collect()
    }
}

/// The first few of `items`, for a message.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 10;
    let shown = items.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}
