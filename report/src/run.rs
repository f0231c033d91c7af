//! The report of one run.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::curves::{self, Clock};
use crate::folder::Run;
use crate::gallery::Gallery;
use crate::plan::Plan;
use crate::scores::{self, Score};
use crate::{Series, diagnostics, output, palette, plots, text};

/// How many folders below its comparison's a run lies: a reported run, and a tuning run.
const DEPTHS: [usize; 2] = [3, 4];
/// The files that a page links to.
const FILES: [&str; 3] = ["spec.yaml", "metrics.jsonl", plots::CURVES];

/// Writes `report.html` in a run folder, with the files of its plots.
pub fn write_run(folder: &Path) -> Result<()> {
    let run = Run::read(folder)?;
    let summary = &run.summary;
    let yaml = fs::read_to_string(folder.join("spec.yaml")).unwrap_or_default();
    let spec: Value = serde_saphyr::from_str(&yaml).unwrap_or_default();
    let named = |key: &str| spec[key]["type"].as_str().unwrap_or("?");
    let method = format!("{} + {} on {}", named("objective"), named("sampler"), named("data"));
    let parent = Parent::of(folder);

    let scores = Score::all([summary]);
    let lines = [(Series::styled(parent.as_ref().map_or("generated", |it| &it.variant), 0), vec![&run])];
    let [by_steps, by_seconds] = [Clock::Steps, Clock::Seconds].map(|clock| {
        scores.iter().map(|score| curves::score("", score, &lines, summary.floor.as_ref(), clock)).collect::<Vec<_>>()
    });
    let diagnostics = diagnostics::all("", &[&run], &spec);
    plots::save(folder, by_steps.iter().chain(&by_seconds).chain(&diagnostics))?;

    let mut gallery = Gallery::new(folder);
    let flags = summary.flags.iter().map(|flag| flag.explanation());
    let context = json!({
        "title": parent.as_ref().map_or(method.clone(), |it| format!("{}, seed {}", it.variant, spec["seed"])),
        "parent": parent.as_ref().map(|it| json!({"title": it.title, "link": it.link})),
        "summary": {"status": summary.status, "data": summary.data},
        "warnings": summary.message.iter().chain(&summary.unscored).map(String::as_str).chain(flags).collect::<Vec<_>>(),
        "facts": parent.iter().map(|_| method.clone()).chain(facts(&run, &spec)).collect::<Vec<_>>(),
        "tiles": scores.iter().map(|score| tile(&run, score)).collect::<Vec<_>>(),
        "protocol": scores::describe_protocol(&summary.protocol),
        "caveat": scores::caveat(&summary.protocol, &scores),
        "real": gallery.picture(&run, "real"),
        "neighbours": gallery.picture(&run, "neighbours"),
        "frames": gallery.frames(&[(&run, true)]).pop(),
        "chains": gallery.chains(&run),
        "colours": (0..palette::COUNT).map(palette::css).collect::<Vec<_>>(),
        "files": FILES.iter().filter(|it| folder.join(it).exists()).collect::<Vec<_>>(),
        "by_steps": by_steps,
        "by_seconds": by_seconds,
        "diagnostics": diagnostics,
        "convergence": diagnostics::convergence(&run),
        "spec": yaml,
    });
    output::save(folder, "report.html", output::render("run.html", context))
}

/// The comparison that a run belongs to.
struct Parent {
    title: String,
    variant: String,
    /// The path of its page, from the run's.
    link: String,
}

impl Parent {
    fn of(run: &Path) -> Option<Self> {
        let run = run.canonicalize().ok()?;
        DEPTHS.into_iter().find_map(|depth| {
            let folder = run.ancestors().nth(depth)?;
            let plan = Plan::read(folder).ok()?;
            let variant = plan.variant_at(run.strip_prefix(folder).ok()?)?.name.clone();
            Some(Self { title: plan.title, variant, link: "../".repeat(depth) + "report.html" })
        })
    }
}

fn facts(run: &Run, spec: &Value) -> Vec<String> {
    let summary = &run.summary;
    let threads = text::counted(summary.threads, "thread");
    let weights =
        summary.weights.iter().map(|(player, count)| format!("{player} of {} weights", text::grouped(*count)));
    let facts = [
        format!("step {} of {}", text::grouped(summary.step), text::grouped(summary.steps)),
        format!("{} critic updates", text::grouped(summary.critic_updates)),
        format!("{} on {}, {threads}", text::duration(summary.seconds), summary.device),
        format!("seed {}", spec["seed"]),
    ];
    facts.into_iter().chain(weights).chain(summary.started_from.clone()).collect()
}

fn tile(run: &Run, score: &Score) -> Value {
    let show = |value: f64| if score.is_count() { value.to_string() } else { text::number(value, value) };
    let best = run.best(score).map(|(value, step)| format!("best {} at step {}", show(value), text::grouped(step)));
    json!({
        "title": score.title(),
        "meaning": scores::meaning(&score.name),
        "last": run.last(&score.name).map(show),
        "best": best,
        "real": run.summary.floor.as_ref().and_then(|floor| floor.scores.get(&score.name).copied()).map(show),
    })
}
