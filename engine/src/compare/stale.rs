//! Keeps runs of other settings or other data out of a comparison.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::evaluator;
use crate::spec::Spec;
use anyhow::{Context, Result, bail, ensure};
use ganzoo_core::spec::nearest;
use ganzoo_records::Status;
use ganzoo_records::plan::{Plan, Variant};

use super::data_cache::DataCache;
use super::tasks::{Stage, Task, changed_keys};

const MAX_LISTED: usize = 10;

/// Which earlier runs may be set aside and trained again.
#[derive(Default)]
pub struct Redo {
    /// Those whose settings or data have changed.
    pub changed: bool,
    /// Those of these variants.
    pub variants: Vec<String>,
}

impl Redo {
    /// Moves aside the runs that must or should be trained again, or refuses before moving any.
    pub(super) fn make_way(&self, plan: &Plan, out: &Path, data_cache: &DataCache) -> Result<()> {
        let names = || plan.variants.iter().map(|variant| variant.name.as_str());
        for name in &self.variants {
            ensure!(names().any(|other| other == name), "there is no variant `{name}`; {}", nearest(name, names()));
        }
        let (mut places, mut refusals, mut retuned) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for stage in Stage::ALL {
            for task in stage.tasks(plan, out).into_iter().filter(|task| out.join(&task.place).exists()) {
                let name = &task.variant.name;
                if !self.variants.contains(name) && (stage == Stage::Tuning || !retuned.contains(name)) {
                    let Some(change) = change(&task, out, data_cache)? else { continue };
                    refusals.insert(format!("\n  {name}: {change}"));
                }
                retuned.extend((stage == Stage::Tuning).then_some(name));
                places.push(task.place);
            }
        }
        if !refusals.is_empty() && !self.changed {
            let more = if refusals.len() > MAX_LISTED { "\n  and more" } else { "" };
            bail!(
                "{} holds runs that this spec would not give:{}{more}\n\
                 Add --redo-changed to move them to its `replaced` folder and train them again, or choose another --out.",
                out.display(),
                refusals.into_iter().take(MAX_LISTED).collect::<String>(),
            );
        }
        set_aside(out, &places)
    }
}

/// How the run in a task's folder differs from the one that the task would give.
fn change(task: &Task, out: &Path, data_cache: &DataCache) -> Result<Option<String>> {
    let Ok(stored) = fs::read_to_string(out.join(&task.place).join("spec.yaml")) else { return Ok(None) };
    let Some(before) = serde_saphyr::from_str(&stored).ok().and_then(|tree| Spec::from_stored(tree).ok()) else {
        return Ok(Some("it has settings that this ganzoo does not know".into()));
    };
    let Some(spec) = task.spec()? else { return Ok(Some("its tuning has changed".into())) };
    let keys = changed_keys(&before, &spec);
    if !keys.is_empty() {
        return Ok(Some(format!("changed {}", keys.join(", "))));
    }
    let (summary, Variant { rank_by, tune_by, .. }) = (task.summary(out), task.variant);
    let lacks = |name: &&String| {
        summary.as_ref().is_some_and(|it| it.status == Status::Ok && !it.directions.contains_key(*name))
    };
    if let Some(name) =
        rank_by.iter().chain(tune_by).filter(|name| evaluator::directions(&spec.eval).contains_key(*name)).find(lacks)
    {
        return Ok(Some(format!("it has no `{name}` score")));
    }
    let now = data_cache.get(&spec.data)?.1.fingerprint;
    let then = summary.map(|summary| summary.fingerprint).filter(|then| !then.is_empty());
    Ok(then.filter(|then| *then != now).map(|_| "the contents of `data` have changed".into()))
}

fn set_aside(out: &Path, places: &[PathBuf]) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let mut numbered = (1..).map(|number| out.join(format!("replaced/{number}")));
    let attic = numbered.find(|path| !path.exists()).context("`replaced` is full")?;
    // Reported runs go first, so that a kill part-way never leaves one without the tuning that chose it.
    for place in places.iter().rev() {
        let (from, to) = (out.join(place), attic.join(place));
        let _held = crate::run::lock_folder(&from)?;
        fs::create_dir_all(to.parent().unwrap_or(&attic))
            .and_then(|()| fs::rename(&from, &to))
            .with_context(|| format!("cannot move {}", from.display()))?;
    }
    note!("moved {} earlier runs to {}", places.len(), attic.display());
    Ok(())
}
