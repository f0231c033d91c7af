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
//! spec, where `true` matches any value, `null` a key that is left out, and a name any list that holds it. Under
//! `written.` they are keys of the spec as the user wrote it. There are also these facts:
//!
//! | fact | says |
//! |---|---|
//! | `samples` | `vectors` or `images` |
//! | `narrow` | whether a sample has at most 4 numbers |
//! | `colour`, `known_modes`, `classes` | whether the data has them |
//! | `few` | whether there are under 5,000 samples |
//! | `independent_scores` | whether the objective needs them |
//! | `method` | whether the spec, or any variant of its comparison, says anything of [how to train](METHOD) |
//!
//! A rule never overrides the user. A later rule overrides an earlier one, and the order of precedence between plugins
//! is: regularizers, update rule, label head, critic, generator, objective, sampler, data, and last the program's
//! [`Baseline`]. A block that names a `type` applies only to that type, and one that names none sets only the options that
//! the chosen plugin has.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{as_block, type_name, yaml};
use ganzoo_core::data::{Dataset, Shape};
use ganzoo_core::registry::{self, Kind, Plugin, tagged};

/// The rules that a program applies after all of its plugins'. They choose the plugins that a spec leaves out.
pub struct Baseline(pub &'static str);

inventory::collect!(Baseline);

/// The blocks that make up a method.
pub const METHOD: [&str; 10] = [
    "generator",
    "critic",
    "objective",
    "regularizers",
    "sampler",
    "critic_sampler",
    "update",
    "chains",
    "labels",
    "init",
];
const FEW_SAMPLES: i64 = 5000;

/// What rules may ask about the data.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    images: bool,
    narrow: bool,
    colour: bool,
    modes: bool,
    classes: bool,
    few: bool,
}

impl Facts {
    pub const GUESSES: [Facts; 2] = [
        Facts { images: false, narrow: true, colour: false, modes: true, classes: true, few: false },
        Facts { images: true, narrow: false, colour: false, modes: false, classes: true, few: false },
    ];

    pub fn of(data: &Dataset) -> Self {
        Self {
            images: data.shape().is_image(),
            narrow: data.shape().numel() <= 4,
            colour: matches!(data.shape(), Shape::Image { channels: 3, .. }),
            modes: data.modes.is_some(),
            classes: !data.classes.is_empty(),
            few: data.train.count() < FEW_SAMPLES,
        }
    }
}

/// All that rules may ask about, besides the spec that is being filled.
#[derive(Clone, Copy)]
struct Situation<'a> {
    facts: Facts,
    written: &'a Value,
    has_method: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(default)]
    when: Map<String, Value>,
    set: Value,
}

impl Rule {
    fn holds(&self, tree: &Value, Situation { facts, written, has_method }: Situation) -> bool {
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
                "few" => json!(facts.few),
                "method" => json!(has_method),
                _ => {
                    let (root, key) = key.strip_prefix("written.").map_or((tree, key.as_str()), |key| (written, key));
                    key.split('.').fold(root, |value, name| &value[name]).clone()
                }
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

/// Adds every recommended setting that `tree` lacks. `varies_method` says that a variant beside it has a method.
pub(super) fn fill(tree: &mut Value, facts: Facts, varies_method: bool) -> Result<()> {
    let has_method = varies_method || METHOD.iter().any(|key| !tree[key].is_null());
    let situation = Situation { facts, written: &tree.clone(), has_method };
    let mut written = tree["sampler"].clone();

    // Rules ask which plugins are in play, so those are chosen first.
    for keys in [&["critic"][..], &["objective"], &["generator", "sampler"]] {
        let mut probe = tree.clone();
        for (kind, key) in [(Kind::Critic, "critic"), (Kind::Generator, "generator"), (Kind::Objective, "objective")] {
            apply_plugin(&mut probe, kind, &tree[key], situation)?;
        }
        apply_baseline(&mut probe, situation)?;
        keys.iter().for_each(|key| choose(tree, key, &probe));
    }
    let mut untouched = tree.clone();
    untouched["sampler"] = json!({"type": type_name(&tree["sampler"])});
    apply_all(&mut untouched, situation)?;

    // What the user changes in `sampler` changes for the critic too, unless the critic's sampler is named.
    let follows = |tree: &Value| type_name(&tree["critic_sampler"]).is_none_or(|it| untouched["sampler"]["type"] == it);
    if type_name(&tree["critic_sampler"]).is_none() && follows(&untouched) {
        as_block(&mut written).shift_remove(RATE);
        remove_settings(&mut written, &untouched["sampler"], Value::eq);
        add_missing(&mut tree["critic_sampler"], &written);
    }
    apply_all(tree, situation)?;

    if !follows(tree) {
        // The critic gets what would be recommended for it if both players used its sampler.
        let (block, mut probe) = (json!(type_name(&tree["critic_sampler"])), tree.clone());
        probe["sampler"] = block.clone();
        apply_plugin(&mut probe, Kind::Objective, &tree["objective"], situation)?;
        apply_plugin(&mut probe, Kind::Sampler, &block, situation)?;
        tree["critic_sampler"] = probe["critic_sampler"].take();
    }
    let mut inherited = tree["sampler"].clone();
    as_block(&mut inherited).shift_remove(RATE);
    add_missing(&mut inherited, &untouched["sampler"]);
    add_missing(&mut tree["critic_sampler"], &inherited);
    Ok(())
}

fn apply_all(tree: &mut Value, situation: Situation) -> Result<()> {
    // No other rule sees what a regularizer sets, so that nothing more follows from adding one.
    let mut regularized = tree.clone();
    for block in tree["regularizers"].as_array().into_iter().flatten() {
        apply_plugin(&mut regularized, Kind::Regularizer, block, situation)?;
    }
    let others = [
        (Kind::Update, &tree["update"]),
        (Kind::Head, &tree["labels"]["head"]),
        (Kind::Critic, &tree["critic"]),
        (Kind::Generator, &tree["generator"]),
        (Kind::Objective, &tree["objective"]),
        (Kind::Sampler, &tree["sampler"]),
        (Kind::Data, &tree["data"]),
    ];
    for (kind, block) in others.map(|(kind, block)| (kind, block.clone())) {
        apply_plugin(tree, kind, &block, situation)?;
    }
    apply_baseline(tree, situation)?;
    add_missing(&mut regularized, tree);
    *tree = regularized;
    Ok(())
}

fn choose(tree: &mut Value, key: &str, probe: &Value) {
    if let Some(name) = type_name(&probe[key]) {
        as_block(&mut tree[key]).insert("type".into(), name.into());
    }
}

fn apply_baseline(tree: &mut Value, situation: Situation) -> Result<()> {
    inventory::iter::<Baseline>().try_for_each(|baseline| apply(tree, baseline.0, situation)).context("in the baseline")
}

fn apply_plugin(tree: &mut Value, kind: Kind, block: &Value, situation: Situation) -> Result<()> {
    let Some(entry) = type_name(block).and_then(|name| registry::find(kind, name)) else { return Ok(()) };
    apply(tree, entry.recommends, situation).with_context(|| format!("in what `{}` recommends", entry.name))
}

fn apply(tree: &mut Value, rules: &str, situation: Situation) -> Result<()> {
    for rule in yaml::parse::<Option<Vec<Rule>>>(rules)?.iter().flatten().rev() {
        if rule.holds(tree, situation) {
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
