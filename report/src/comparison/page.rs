//! A comparison as one HTML page.

use serde_json::{Value, json};

use super::ranking::{Group, Row};
use super::table::{Table, seeds_that_drop_modes};
use super::{Comparison, files};
use crate::curves::{self, Clock};
use crate::folder::Run;
use crate::gallery::Gallery;
use crate::{output, palette, scores, settings, text};

/// Only this many of a group's best variants get curves, samples and diagnostics. The tables hold them all.
const MAX_SHOWN: usize = 20;
/// The seeds of each variant whose samples can be shown.
const MAX_SEEDS: usize = 10;

pub fn render(comparison: &Comparison) -> String {
    let share = (2 * MAX_SHOWN / comparison.groups.len().max(1)).clamp(1, MAX_SHOWN);
    let shown: Vec<&[Row]> = comparison.groups.iter().map(|group| &group.rows[..group.rows.len().min(share)]).collect();
    let mut gallery = Gallery::new();
    // A mixture's scatter plots hold the real points themselves.
    let witnesses = comparison.groups.iter().map(|group| group.witness.filter(|run| run.last(scores::MODES).is_none()));
    let mut reals = witnesses.map(|run| gallery.real(run?)).collect::<Vec<_>>().into_iter();
    let runs = shown.iter().copied().flatten().flat_map(|row| pictured(row).zip(0..));
    let runs: Vec<(&Run, bool)> = runs.map(|((_, run), place)| (run, place == 0)).collect();
    let mut frames = gallery.frames(&runs).into_iter();

    let mut sections = Vec::new();
    for ((group, table), rows) in comparison.groups.iter().zip(&comparison.tables).zip(shown) {
        let cards = rows.iter().map(|row| {
            let seeds = pictured(row).map(|(seed, run)| seed_card(group, row, seed, run, json!(frames.next())));
            variant_card(row, seeds.collect(), &mut gallery)
        });
        let cards = cards.collect();
        sections.push(section(group, table, rows, cards, reals.next().flatten()));
    }
    let context = json!({
        "title": comparison.plan.title,
        "facts": comparison.facts(),
        "separate": (sections.len() > 1).then_some(files::SEPARATE),
        "sections": sections,
        "colours": (0..palette::COUNT).map(palette::css).collect::<Vec<_>>(),
        "names": comparison.entries.iter().map(|entry| (&entry.variant.name, palette::css(entry.index))).collect::<Vec<_>>(),
        "settings": settings::differing(&comparison.entries.iter().map(|entry| entry.spec()).collect::<Vec<_>>()),
        "tuning": tuning(comparison),
        "lost": comparison.lost_runs(),
    });
    output::render("comparison.html", context)
}

fn pictured<'a>(row: &Row<'a>) -> impl Iterator<Item = (u64, &'a Run)> {
    row.runs.iter().copied().take(MAX_SEEDS)
}

fn section(group: &Group, table: &Table, rows: &[Row], cards: Vec<Value>, real: Option<String>) -> Value {
    let lines: Vec<(usize, Vec<&Run>)> = rows.iter().map(|row| (row.entry.index, row.finished())).collect();
    let charts = |clock| group.scores.iter().map(|score| curves::score(score, &lines, clock)).collect::<Vec<_>>();
    json!({
        "table": table,
        "real": real,
        "cards": cards,
        "left_out": group.rows.len() - rows.len(),
        "by_steps": charts(Clock::Steps),
        "by_seconds": charts(Clock::Seconds),
    })
}

fn variant_card(row: &Row, seeds: Vec<Value>, gallery: &mut Gallery) -> Value {
    let (variant, finished) = (row.entry.variant, row.finished());
    let modes = variant.modes.filter(|_| finished.iter().any(|run| run.last(scores::MODES).is_some()));
    let dropping = seeds_that_drop_modes(row);
    let coverage = modes.map(|all| match dropping {
        0 => format!("covers all {all} modes"),
        _ => format!("drops modes on {dropping} of {}", text::counted(finished.len(), "seed")),
    });
    // Where no run finished, the diagnostics of the lost ones are what the reader wants.
    let diagnosed = if finished.is_empty() { row.runs.iter().map(|(_, run)| *run).collect() } else { finished };
    json!({
        "name": variant.name,
        "index": row.entry.index,
        "colour": palette::css(row.entry.index),
        "dashed": row.entry.index / palette::COUNT % 2 == 1,
        "coverage": coverage,
        "drops_modes": dropping > 0,
        "seeds": seeds,
        "diagnostics": curves::diagnostics(&diagnosed),
        "weight_map": curves::weight_map(diagnosed[0]),
        "chains": gallery.chains(diagnosed[0]),
    })
}

fn seed_card(group: &Group, row: &Row, seed: u64, run: &Run, frames: Value) -> Value {
    let covered = run.last(scores::MODES).zip(row.entry.variant.modes).filter(|_| run.is_ok());
    let score = group.scores.first().and_then(|score| Some((scores::heading(&score.name), run.last(&score.name)?)));
    let outcome = match score {
        Some((heading, value)) if run.is_ok() => format!("{heading} {}", text::number(value, value)),
        _ => run.summary.status.to_string(),
    };
    json!({
        "seed": seed.to_string(),
        "modes": covered.map(|(covered, _)| covered.to_string()),
        "is_bad": !run.is_ok() || covered.is_some_and(|(covered, all)| covered < all as f64),
        "is_ok": run.is_ok(),
        "outcome": outcome,
        "link": format!("./{}/report.html", row.entry.variant.run_folder(seed).display()),
        "frames": frames,
    })
}

fn tuning(comparison: &Comparison) -> Option<Value> {
    let tuning = comparison.plan.tuning.as_ref()?;
    let rows = comparison.entries.iter().filter_map(|entry| {
        let trial = entry.trial.as_ref()?;
        let means: Vec<_> = trial.means.iter().map(|mean| mean.map(|mean| text::number(mean, mean))).collect();
        Some(json!({"name": entry.variant.name, "colour": palette::css(entry.index), "means": means, "chosen": trial.chosen}))
    });
    let candidates = comparison.plan.variants.first()?.candidates.iter().map(|candidate| &candidate.name);
    Some(json!({
        "by": scores::heading(&tuning.by),
        "seeds": tuning.seeds,
        "candidates": candidates.collect::<Vec<_>>(),
        "rows": rows.collect::<Vec<_>>(),
    }))
}
