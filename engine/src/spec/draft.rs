//! A spec as the user wrote it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::defaults::{self, Facts};
use super::validate::Checker;
use super::{Problem, Problems, Spec, as_block, conflicts, index_in, join, type_name, yaml};
use crate::run::RunFolder;
use ganzoo_core::data::Dataset;
use ganzoo_core::files;
use ganzoo_core::registry::{Plugin, schema_of, tagged};
use ganzoo_core::spec::FilePath;

/// The block that describes a comparison. It is kept as written, and is no part of a run.
const COMPARE: &str = "compare";

static SCHEMA: LazyLock<Value> = LazyLock::new(schema_of::<Spec>);

/// Where a value came from.
#[derive(Clone, Debug)]
enum Source {
    /// This dotted path of the file.
    File(String),
    CommandLine,
}

/// What the variants of a comparison that share a data set have asked for. Each gets the networks that follow from it.
#[derive(Clone, Debug, Default)]
pub struct Peers {
    /// Whether any says something of how to train.
    have_method: bool,
    /// The first run that any starts from.
    init: Option<FilePath>,
}

impl Peers {
    /// Adds a variant.
    pub fn include(&mut self, draft: &Draft) {
        self.have_method |= defaults::METHOD.iter().any(|key| draft.get(key).is_some());
        self.init = self.init.take().or_else(|| draft.init());
    }
}

/// A spec that may be partial or wrong, and that knows where each key came from.
#[derive(Clone, Debug)]
pub struct Draft {
    tree: Value,
    name: String,
    folder: PathBuf,
    lines: BTreeMap<String, u64>,
    sources: BTreeMap<String, Source>,
    /// Stands in for the rules' recommendations, if it is set.
    fixed_defaults: Option<Value>,
    peers: Peers,
}

impl Draft {
    /// Reads a spec file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        files::open_text(path)
            .and_then(|file| file.take(yaml::MAX_BYTES + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(bytes.len() as u64 <= yaml::MAX_BYTES, "{} is over 1 MiB, the limit for a spec", path.display());
        Self::parse(
            &String::from_utf8_lossy(&bytes),
            &path.display().to_string(),
            path.parent().unwrap_or(Path::new("")),
        )
    }

    /// Parses `text`, which messages call `name`, and whose paths are relative to `folder`.
    pub fn parse(text: &str, name: &str, folder: &Path) -> Result<Self> {
        // Text pasted from a web page is indented with no-break spaces.
        let text = &text.replace('\u{a0}', " ");
        let parsed = yaml::parse::<Value>(text).and_then(|tree| Ok((tree, yaml::lines(text)?)));
        let (tree, lines) = parsed.with_context(|| format!("{name} is not valid YAML"))?;
        let (sources, fixed_defaults) = (BTreeMap::new(), None);
        let mut draft = Self {
            tree: json!({}),
            name: name.into(),
            folder: folder.into(),
            lines,
            sources,
            fixed_defaults,
            peers: Peers::default(),
        };
        match tree {
            Value::Object(entries) => entries.iter().for_each(|(key, value)| draft.apply(key, value, key)),
            Value::Null => {}
            _ => bail!("{name} is not a spec, which is made of lines such as `data: ring`"),
        }
        Ok(draft)
    }

    /// Applies `KEY=VALUE` from the command line. The key is dotted, and the value is YAML.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let (key, value) = assignment.split_once('=').with_context(|| format!("`{assignment}` is not KEY=VALUE"))?;
        let value = yaml::parse(value).with_context(|| format!("the value in `{assignment}` is not valid YAML"))?;
        self.assign(key.trim(), &value, &Source::CommandLine);
        Ok(())
    }

    /// Overrides the dotted `key` with `value`, which stands at the dotted path `written_at` of the file.
    ///
    /// Blocks are merged, except that another plugin's name drops the options of the one that it replaces.
    pub fn apply(&mut self, key: &str, value: &Value, written_at: &str) {
        self.assign(key, value, &Source::File(written_at.to_lowercase()));
    }

    /// The value at a top-level key, as it was written.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.tree.get(key).filter(|value| !value.is_null())
    }

    /// Checks the value at a top-level key against the options of `T`, and reads it.
    pub fn block<T: JsonSchema + DeserializeOwned>(&self, key: &str) -> Result<T, Problems> {
        let mut block = self.tree[key].clone();
        let mut checker = Checker::new(self);
        checker.complete(&mut block, &schema_of::<T>(), key);
        checker.finish(block, key)
    }

    /// Reports every fault that shows without the data.
    pub fn check(&self) -> Result<(), Problems> {
        // Defaults depend on the data, so a fault counts only if no kind of data avoids it.
        let mut attempts = Facts::GUESSES.map(|facts| self.complete(facts, None).err()).into_iter();
        let fewest = attempts.by_ref().min_by_key(|problems| problems.as_ref().map_or(0, |found| found.0.len()));
        fewest.flatten().map_or(Ok(()), Err)
    }

    /// The data's spec.
    pub fn data(&self) -> Result<Plugin<dyn tagged::Data>, Problems> {
        self.block("data")
    }

    /// Fills in every default that suits `data`, or reports every fault.
    pub fn resolve(&self, data: &Dataset) -> Result<Spec, Problems> {
        self.complete(Facts::of(data), Some(data))
    }

    /// What the rules recommend on `data` for the keys that this draft leaves out, with the name of each plugin.
    pub fn recommendations(&self, data: &Dataset) -> Value {
        let mut written = self.pruned(&mut Checker::new(self));
        // A fault in either is reported when a draft is checked.
        let _ = self.add_earlier_networks(&mut written);
        let mut tree = written.clone();
        let _ = defaults::fill(&mut tree, Facts::of(data), self.peers.have_method);
        defaults::remove_settings(&mut tree, &written, |_, _| true);
        tree
    }

    /// The same draft, with these settings in place of what the rules recommend.
    pub fn with_defaults(self, defaults: Value) -> Self {
        Self { fixed_defaults: Some(defaults), ..self }
    }

    /// The same draft, as one of these variants.
    pub fn among(self, peers: &Peers) -> Self {
        Self { peers: peers.clone(), ..self }
    }

    /// The same draft, with the keys of earlier releases under today's names.
    pub fn migrated(mut self) -> Self {
        super::migrate(&mut self.tree);
        self
    }

    /// [`Draft::check`], then loads the data, then [`Draft::resolve`].
    pub fn load(&self) -> Result<(Spec, Dataset)> {
        self.check()?;
        let data = self.data()?.load()?;
        Ok((self.resolve(&data)?, data))
    }

    /// A fault at the dotted `key`, placed at the line that it or its nearest parent came from.
    pub fn problem(&self, key: &str, message: impl Into<String>) -> Problem {
        let (origin, line) = match self.source(key) {
            Some(Source::CommandLine) => ("--set".into(), None),
            Some(Source::File(path)) => (self.name.clone(), ancestry(&path).find_map(|at| self.lines.get(at)).copied()),
            None => (self.name.clone(), None),
        };
        Problem { line, origin, key: key.into(), message: message.into() }
    }

    /// The folder that a path at `key` is relative to.
    pub(super) fn folder_of(&self, key: &str) -> &Path {
        if matches!(self.source(key), Some(Source::CommandLine)) { Path::new("") } else { &self.folder }
    }

    /// Whether the user wrote `key`.
    pub(super) fn has(&self, key: &str) -> bool {
        self.tree.pointer(&format!("/{}", key.replace('.', "/"))).is_some()
    }

    /// The run's keys, in their plain form. Faulty ones are dropped, so that the rest is still resolved and checked.
    fn pruned(&self, checker: &mut Checker) -> Value {
        let mut tree = self.tree.clone();
        as_block(&mut tree).shift_remove(COMPARE);
        super::migrate(&mut tree);
        checker.prune(&mut tree, &SCHEMA, "");
        tree
    }

    fn init(&self) -> Option<FilePath> {
        self.block("init").ok().flatten()
    }

    /// Gives `tree` what it leaves out of the networks of the run that it starts from, if there is one.
    fn add_earlier_networks(&self, tree: &mut Value) -> Result<()> {
        let Some(folder) = self.init().or_else(|| self.peers.init.clone()) else { return Ok(()) };
        let earlier = Self::read(&RunFolder::open(&folder)?.spec_path())?;
        defaults::add_missing(tree, &json!({"generator": earlier.get("generator"), "critic": earlier.get("critic")}));
        Ok(())
    }

    fn complete(&self, facts: Facts, data: Option<&Dataset>) -> Result<Spec, Problems> {
        let mut checker = Checker::new(self);
        let mut tree = self.pruned(&mut checker);
        let earlier = self.add_earlier_networks(&mut tree).err().map(|error| ("init", error));
        if let Some(fixed) = &self.fixed_defaults {
            defaults::add_missing(&mut tree, fixed);
        } else {
            let rules = defaults::fill(&mut tree, facts, self.peers.have_method).err().map(|error| ("defaults", error));
            earlier.into_iter().chain(rules).for_each(|(key, error)| checker.report(key, format!("{error:#}")));
        }
        checker.steps = tree["train"]["steps"].as_u64().unwrap_or(super::Train::default().steps);
        checker.complete(&mut tree, &SCHEMA, "");
        for (key, message) in conflicts::find(&tree, data.filter(|_| checker.is_clean())) {
            checker.report(&key, message);
        }
        let shares = std::mem::take(&mut checker.shares);
        checker.finish(tree, "spec").map(|spec| Spec { shares, ..spec })
    }

    fn source(&self, key: &str) -> Option<Source> {
        let key = key.to_lowercase();
        ancestry(&key).find_map(|parent| self.sources.get(parent).map(|source| source.within(&key[parent.len()..])))
    }

    fn assign(&mut self, key: &str, value: &Value, source: &Source) {
        let verbatim = key.to_lowercase().starts_with(COMPARE);
        let key =
            if verbatim { format!("{COMPARE}{}", &key[COMPARE.len()..]) } else { key.to_lowercase().replace('-', "_") };
        let place = key.splitn(yaml::MAX_DEPTH, '.').fold(&mut self.tree, child);
        let old_name = type_name(place).filter(|_| !key.ends_with(".type"));
        let renamed = old_name.zip(type_name(value)).is_some_and(|(old, new)| !old.eq_ignore_ascii_case(new));
        let merges = !verbatim && !renamed && (value.is_object() || value.is_string() && place.is_object());
        if !merges {
            *place = value.clone();
            self.sources.retain(|other, _| !other.strip_prefix(&key).is_some_and(|rest| rest.starts_with('.')));
            self.sources.insert(key, source.clone());
            return;
        }
        as_block(place);
        self.sources.entry(key.clone()).or_insert_with(|| source.clone());
        for (name, item) in as_block(&mut value.clone()) {
            self.assign(&join(&key, name), item, &source.within(&format!(".{}", name.to_lowercase())));
        }
    }
}

impl Source {
    fn within(&self, suffix: &str) -> Source {
        match self {
            Source::File(path) => Source::File(format!("{path}{suffix}")),
            Source::CommandLine => Source::CommandLine,
        }
    }
}

/// An item of a list, or an entry of a block, which is made if it is missing.
fn child<'a>(parent: &'a mut Value, name: &str) -> &'a mut Value {
    match index_in(parent, name) {
        Some(index) => &mut parent[index],
        None => as_block(parent).entry(name).or_insert(Value::Null),
    }
}

/// `a.b.c`, then `a.b`, then `a`.
fn ancestry(key: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(key), |key| key.rsplit_once('.').map(|(parent, _)| parent))
}
