//! A comparison as one HTML page, with the files of its plots.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::findings::seeds_that_drop_modes;
use super::overview::Overview;
use super::ranking::{Group, Row};
use super::{Comparison, FILES};
use crate::curves::{self, Clock};
use crate::folder::Run;
use crate::gallery::Gallery;
use crate::plots::{self, Plot};
use crate::{Series, diagnostics, output, palette, scores, settings, text};

/// Only this many of a group's best variants get curves, samples and diagnostics. The tables hold them all.
const MAX_SHOWN: usize = 20;
/// The seeds of each variant whose samples can be shown, and that its row links to.
const MAX_SEEDS: usize = 10;

pub fn write(folder: &Path, comparison: &Comparison) -> Result<()> {
    let share = (2 * MAX_SHOWN / comparison.groups.len().max(1)).clamp(1, MAX_SHOWN);
    let shown: Vec<&[Row]> = comparison.groups.iter().map(|group| &group.rows[..group.rows.len().min(share)]).collect();
    let mut page = Page { gallery: Gallery::new(folder), plots: Vec::new() };
    // A mixture's scatter plots hold the real points themselves.
    let examples =
        comparison.groups.iter().map(|group| group.example().filter(|_| group.rows[0].entry.variant.modes.is_none()));
    let reals: Vec<Option<String>> = examples.map(|run| page.gallery.picture(run?, "real")).collect();
    let runs = shown.iter().copied().flatten().flat_map(|row| pictured(row).zip(0..));
    let runs: Vec<(&Run, bool)> = runs.map(|((_, run), place)| (run, place == 0)).collect();
    let mut frames = page.gallery.frames(&runs).into_iter();

    let mut sections = Vec::new();
    for (index, (group, rows)) in comparison.groups.iter().zip(shown).enumerate() {
        let prefix = if comparison.groups.len() > 1 { format!("table-{}-", index + 1) } else { String::new() };
        let cards = rows.iter().map(|row| {
            let seeds = pictured(row)
                .map(|(seed, run)| json!({"run": seed_card(group, row, seed, run), "frames": frames.next()}));
            page.variant_card(row, seeds.collect())
        });
        let cards: Vec<Value> = cards.collect();
        let links =
            group.rows.iter().map(|row| pictured(row).map(|(seed, run)| seed_card(group, row, seed, run)).collect());
        sections.push(json!({
            "table": comparison.tables[index],
            "facts": comparison.facts_of_group(group),
            "links": links.collect::<Vec<Vec<Value>>>(),
            "real": reals[index],
            "cards": cards,
            "left_out": group.rows.len() - rows.len(),
            "by_steps": page.curves(&prefix, group, rows, Clock::Steps),
            "by_seconds": page.curves(&prefix, group, rows, Clock::Seconds),
            "names": group.rows.iter().map(|row| (&row.entry.variant.method, palette::css(row.entry.colour))).collect::<Vec<_>>(),
            "settings": settings::differing(&group.rows.iter().map(|row| row.entry.spec()).collect::<Vec<_>>()),
            "tuning": tuning(comparison, group),
        }));
    }
    let context = json!({
        "title": comparison.plan.title,
        "facts": comparison.facts(),
        "files": FILES.into_iter().chain([plots::CURVES]).collect::<Vec<_>>(),
        "why_apart": comparison.why_apart(),
        "overview": comparison.overview,
        "overview_note": Overview::NOTE,
        "sections": sections,
        "colours": (0..palette::COUNT).map(palette::css).collect::<Vec<_>>(),
        "lost": comparison.lost_runs(),
    });
    plots::save(folder, &page.plots)?;
    output::save(folder, "report.html", output::render("comparison.html", context))
}

/// The pictures and the plots that the page has been given so far.
struct Page<'a> {
    gallery: Gallery<'a>,
    plots: Vec<Plot>,
}

impl Page<'_> {
    fn keep(&mut self, plots: Vec<Plot>) -> Value {
        let shown = json!(plots);
        self.plots.extend(plots);
        shown
    }

    fn curves(&mut self, prefix: &str, group: &Group, rows: &[Row], clock: Clock) -> Value {
        let line = |row: &Row| Series::styled(&row.entry.variant.method, row.entry.colour);
        let lines: Vec<(Series, Vec<&Run>)> = rows.iter().map(|row| (line(row), row.finished())).collect();
        self.keep(group.scores.iter().map(|score| curves::score(prefix, score, &lines, group.floor(), clock)).collect())
    }

    fn variant_card(&mut self, row: &Row, seeds: Vec<Value>) -> Value {
        let (variant, finished) = (row.entry.variant, row.finished());
        let modes = variant.modes.filter(|_| finished.iter().any(|run| run.covered_modes().is_some()));
        let dropping = seeds_that_drop_modes(row);
        let coverage = modes.map(|all| match dropping {
            0 => format!("covers all {all} modes"),
            _ => format!("drops or starves modes on {dropping} of {}", text::counted(finished.len(), "seed")),
        });
        // Where no run finished, the diagnostics of the lost ones are what the reader wants.
        let diagnosed = if finished.is_empty() { row.runs.iter().map(|(_, run)| *run).collect() } else { finished };
        json!({
            "name": variant.method,
            "style": Series::styled("", row.entry.colour),
            "coverage": coverage,
            "drops_modes": dropping > 0,
            "seeds": seeds,
            "diagnostics": self.keep(diagnostics::all(&format!("{}-", variant.folder), &diagnosed, row.entry.spec())),
            "convergence": diagnostics::convergence(diagnosed[0]),
            "neighbours": self.gallery.picture(diagnosed[0], "neighbours"),
            "chains": self.gallery.chains(diagnosed[0]),
        })
    }
}

fn pictured<'a>(row: &Row<'a>) -> impl Iterator<Item = (u64, &'a Run)> {
    row.runs.iter().copied().take(MAX_SEEDS)
}

fn seed_card(group: &Group, row: &Row, seed: u64, run: &Run) -> Value {
    let covered = run.covered_modes().zip(row.entry.variant.modes).filter(|_| run.is_ok());
    let score = group.scores.first().and_then(|score| Some((scores::heading(&score.name), run.last(&score.name)?)));
    let outcome = match score {
        Some((heading, value)) if run.is_ok() => format!("{heading} {}", text::number(value, value)),
        _ if run.summary.data.is_empty() => "not started".into(),
        _ => run.summary.status.to_string(),
    };
    let link = format!("./{}/report.html", row.entry.variant.run_folder(seed).display());
    json!({
        "seed": seed.to_string(),
        "modes": covered.map(|(covered, _)| covered.to_string()),
        "is_bad": !run.is_ok() || covered.is_some_and(|(covered, all)| covered < all as f64),
        "is_ok": run.is_ok(),
        "outcome": outcome,
        "link": run.folder.join("report.html").exists().then_some(link),
    })
}

/// Each variant's mean score for each setting that it tried.
fn tuning(comparison: &Comparison, group: &Group) -> Option<Value> {
    let tuning = comparison.plan.tuning.as_ref()?;
    let mut seen = BTreeSet::new();
    let names = group.rows.iter().flat_map(|row| &row.entry.variant.candidates).map(|candidate| &candidate.name);
    let names: Vec<&String> = names.filter(|name| seen.insert(*name)).collect();
    let cell = |row: &Row, name: &String| {
        let place = row.entry.variant.candidates.iter().position(|candidate| candidate.name == *name)?;
        let search = row.entry.search.as_ref()?;
        let mean = search.means[place].map_or("lost runs".into(), |mean| text::number(mean, mean));
        Some(json!({"mean": mean, "is_chosen": place == search.chosen}))
    };
    let rows = names.iter().map(|name| (name, group.rows.iter().map(|row| cell(row, name)).collect::<Vec<_>>()));
    Some(json!({
        "by": scores::heading(group.rows[0].entry.variant.tune_by.as_ref()?),
        "seeds": tuning.seeds,
        "rows": rows.collect::<Vec<_>>(),
    }))
}
