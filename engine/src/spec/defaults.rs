//! Defaults that suit the data, the objective and the sampler together.
//!
//! A plugin recommends settings in a list of rules:
//!
//! ```yaml
//! - set: {train: {critic_steps: 2}}
//! - when: {samples: images, sampler: [one, another]}
//!   set: {sampler: {lr: 2e-4}}
//! ```
//!
//! A rule holds if each key of `when` has the value given, or one of those listed. The keys are dotted keys of the
//! spec, where `true` matches any value, `null` a key that is left out, and a name any list that holds it. There are
//! also six facts: `samples` (`vectors` or `images`), `narrow` (whether a sample has at most 4 numbers), `colour`,
//! `known_modes`, `classes` (whether the data has any) and `independent_scores` (whether the objective needs them).
//!
//! A rule never overrides the user. A later rule overrides an earlier one, and the order of precedence between plugins
//! is: regularizers, update rule, label head, objective, sampler, data, and last the program's [`Baseline`]. A block that names a `type` applies
//! only to that type, and one that names none sets only the options that the chosen plugin has.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{as_block, type_name, yaml};
use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::registry::{self, Kind, Plugin, tagged};

/// The rules that a program applies after all of its plugins'. They choose the plugins that a spec leaves out.
pub struct Baseline(pub &'static str);

inventory::collect!(Baseline);

/// What rules may ask about the data.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    images: bool,
    narrow: bool,
    colour: bool,
    modes: bool,
    classes: bool,
}

impl Facts {
    pub const GUESSES: [Facts; 2] = [
        Facts { images: false, narrow: true, colour: false, modes: true, classes: true },
        Facts { images: true, narrow: false, colour: false, modes: false, classes: true },
    ];

    pub fn of(data: &Dataset) -> Self {
        Self {
            images: data.shape().is_image(),
            narrow: data.shape().numel() <= 4,
            colour: matches!(data.shape(), Shape::Image { channels: 3, .. }),
            modes: data.modes.is_some(),
            classes: !data.classes.is_empty(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(default)]
    when: Map<String, Value>,
    set: Value,
}

impl Rule {
    fn holds(&self, tree: &Value, facts: Facts) -> bool {
        self.when.iter().all(|(key, wanted)| {
            let found = match key.as_str() {
                "samples" => json!(if facts.images { "images" } else { "vectors" }),
                "narrow" => json!(facts.narrow),
                "colour" => json!(facts.colour),
                "known_modes" => json!(facts.modes),
                "independent_scores" => {
                    let objective = Plugin::<dyn tagged::Objective>::deserialize(&tree["objective"]);
                    json!(objective.is_ok_and(|objective| objective.needs().independent_scores))
                }
                "classes" => json!(facts.classes),
                _ => key.split('.').fold(tree, |value, name| &value[name]).clone(),
            };
            let matches = |wanted: &Value| match wanted {
                Value::Bool(wanted) => *wanted == !matches!(found, Value::Null | Value::Bool(false)),
                _ => std::iter::once(&found)
                    .chain(found.as_array().into_iter().flatten())
                    .any(|item| wanted == item || type_name(item).is_some_and(|name| wanted == name)),
            };
            wanted.as_array().map_or_else(|| matches(wanted), |options| options.iter().any(matches))
        })
    }
}

/// The one option of a sampler that never passes from the generator to the critic.
const RATE: &str = "lr";

/// Adds every recommended setting that `tree` lacks.
pub(super) fn fill(tree: &mut Value, facts: Facts) -> Result<()> {
    let mut written = tree["sampler"].clone();

    // Rules ask which plugins are in play, so those are chosen first.
    for keys in [&["objective"][..], &["generator", "critic", "sampler"]] {
        let mut probe = tree.clone();
        apply_plugin(&mut probe, Kind::Objective, &tree["objective"], facts)?;
        apply_baseline(&mut probe, facts)?;
        keys.iter().for_each(|key| choose(tree, key, &probe));
    }
    let mut untouched = tree.clone();
    untouched["sampler"] = json!({"type": type_name(&tree["sampler"])});
    apply_all(&mut untouched, facts)?;

    // What the user changes in `sampler` changes for the critic too, unless the critic's sampler is named.
    let follows = |tree: &Value| type_name(&tree["critic_sampler"]).is_none_or(|it| untouched["sampler"]["type"] == it);
    if type_name(&tree["critic_sampler"]).is_none() && follows(&untouched) {
        as_block(&mut written).shift_remove(RATE);
        remove_settings(&mut written, &untouched["sampler"], Value::eq);
        add_missing(&mut tree["critic_sampler"], &written);
    }
    apply_all(tree, facts)?;

    if !follows(tree) {
        // The critic gets what would be recommended for it if both players used its sampler.
        let (block, mut probe) = (json!(type_name(&tree["critic_sampler"])), tree.clone());
        probe["sampler"] = block.clone();
        apply_plugin(&mut probe, Kind::Objective, &tree["objective"], facts)?;
        apply_plugin(&mut probe, Kind::Sampler, &block, facts)?;
        tree["critic_sampler"] = probe["critic_sampler"].take();
    }
    let mut inherited = tree["sampler"].clone();
    as_block(&mut inherited).shift_remove(RATE);
    add_missing(&mut inherited, &untouched["sampler"]);
    add_missing(&mut tree["critic_sampler"], &inherited);
    Ok(())
}

fn apply_all(tree: &mut Value, facts: Facts) -> Result<()> {
    // No other rule sees what a regularizer sets, so that nothing more follows from adding one.
    let mut regularized = tree.clone();
    for block in tree["regularizers"].as_array().into_iter().flatten() {
        apply_plugin(&mut regularized, Kind::Regularizer, block, facts)?;
    }
    let others = [
        (Kind::Update, &tree["update"]),
        (Kind::Head, &tree["labels"]["head"]),
        (Kind::Objective, &tree["objective"]),
        (Kind::Sampler, &tree["sampler"]),
        (Kind::Data, &tree["data"]),
    ];
    for (kind, block) in others.map(|(kind, block)| (kind, block.clone())) {
        apply_plugin(tree, kind, &block, facts)?;
    }
    apply_baseline(tree, facts)?;
    add_missing(&mut regularized, tree);
    *tree = regularized;
    Ok(())
}

fn choose(tree: &mut Value, key: &str, probe: &Value) {
    if let Some(name) = type_name(&probe[key]) {
        as_block(&mut tree[key]).insert("type".into(), name.into());
    }
}

fn apply_baseline(tree: &mut Value, facts: Facts) -> Result<()> {
    inventory::iter::<Baseline>().try_for_each(|baseline| apply(tree, baseline.0, facts)).context("in the baseline")
}

fn apply_plugin(tree: &mut Value, kind: Kind, block: &Value, facts: Facts) -> Result<()> {
    let Some(entry) = type_name(block).and_then(|name| registry::find(kind, name)) else { return Ok(()) };
    apply(tree, entry.recommends, facts).with_context(|| format!("in what `{}` recommends", entry.name))
}

fn apply(tree: &mut Value, rules: &str, facts: Facts) -> Result<()> {
    for rule in yaml::parse::<Option<Vec<Rule>>>(rules)?.iter().flatten().rev() {
        if rule.holds(tree, facts) {
            // Settings for the critic that name no type are meant for a sampler like the generator's.
            let mut settings = rule.set.clone();
            if let Some((block, name)) = settings.get_mut("critic_sampler").zip(type_name(&tree["sampler"])) {
                as_block(block).entry("type").or_insert(name.into());
            }
            add_missing(tree, &settings);
        }
    }
    Ok(())
}

/// Gives `value` each setting of `recommended` that it lacks. A block for another plugin is passed over.
pub fn add_missing(value: &mut Value, recommended: &Value) {
    if value.is_null() {
        *value = recommended.clone();
    } else if (value.is_object() || value.is_string() && recommended.is_object())
        && type_name(value).zip(type_name(recommended)).is_none_or(|(chosen, meant)| chosen == meant)
    {
        for (key, item) in as_block(&mut recommended.clone()) {
            add_missing(as_block(value).entry(key).or_insert(Value::Null), item);
        }
    }
}

/// Removes each setting of `value` that `other` has too, if `matches` holds for the pair. A plugin's name stays.
pub(super) fn remove_settings(value: &mut Value, other: &Value, matches: fn(&Value, &Value) -> bool) {
    let Some(block) = value.as_object_mut() else { return };
    block.retain(|key, item| {
        remove_settings(item, &other[key], matches);
        key == "type" || item.is_object() || other[key].is_null() || !matches(item, &other[key])
    });
}
