//! The report of one run.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::curves::{self, Clock};
use crate::folder::Run;
use crate::gallery::Gallery;
use crate::scores::{self, Score};
use crate::{output, palette, text};

/// Writes `report.html` in a run folder.
pub fn write_run(folder: &Path) -> Result<()> {
    let run = Run::read(folder)?;
    let summary = &run.summary;
    let yaml = fs::read_to_string(folder.join("spec.yaml")).unwrap_or_default();
    let spec: Value = serde_saphyr::from_str(&yaml).unwrap_or_default();
    let named = |key: &str| spec[key]["type"].as_str().unwrap_or("?");

    let scores = Score::all([summary]);
    let tiles = scores.iter().map(|score| {
        let show = |value: f64| if score.is_count() { value.to_string() } else { text::number(value, value) };
        let best = run.best(score).map(|(value, step)| format!("best {} at step {}", show(value), text::grouped(step)));
        json!({"title": score.title(), "last": run.last(&score.name).map(show), "best": best})
    });
    let charts =
        |clock| -> Vec<String> { scores.iter().map(|score| curves::score(score, &[(0, vec![&run])], clock)).collect() };
    let weights =
        summary.weights.iter().map(|(player, count)| format!("{player} of {} weights", text::grouped(*count)));
    let facts = [
        format!("step {} of {}", text::grouped(summary.step), text::grouped(summary.steps)),
        format!("{} critic updates", text::grouped(summary.critic_updates)),
        format!(
            "{} on {}, {}",
            text::duration(summary.seconds),
            summary.device,
            text::counted(summary.threads, "thread")
        ),
        format!("seed {}", spec["seed"]),
    ];

    let mut gallery = Gallery::new();
    let context = json!({
        "title": format!("{} + {} on {}", named("objective"), named("sampler"), named("data")),
        "summary": {"status": summary.status, "message": summary.message, "data": summary.data},
        "facts": facts.into_iter().chain(weights).collect::<Vec<_>>(),
        "tiles": tiles.collect::<Vec<_>>(),
        "protocol": scores::describe_protocol(&summary.protocol),
        "caveat": scores::caveat(&summary.protocol, &scores),
        "real": gallery.real(&run),
        "frames": gallery.frames(&[(&run, true)]).pop(),
        "chains": gallery.chains(&run),
        "colours": (0..palette::COUNT).map(palette::css).collect::<Vec<_>>(),
        "weight_map": curves::weight_map(&run),
        "by_steps": charts(Clock::Steps),
        "by_seconds": charts(Clock::Seconds),
        "diagnostics": curves::diagnostics(&[&run]),
        "spec": yaml,
    });
    output::save(folder, "report.html", output::render("run.html", context))
}
