//! A group's ranking in words.

use super::ranking::{Group, Row};
use super::table::TableRow;
use crate::scores::{self, Score};
use crate::verdict::{Scale, Verdict};
use crate::{Status, text};

/// What the table shows.
pub fn finding(group: &Group, rows: &[TableRow]) -> String {
    let (Some(score), Some(reference)) = (group.scores.first(), group.reference) else {
        return "No run has a score.".into();
    };
    let reference = &rows[reference];
    let with =
        |verdict| rows.iter().filter(|row| row.verdict == verdict).map(|row| row.name.as_str()).collect::<Vec<_>>();
    let is = |names: &[&str]| format!("{} {}", text::listed(names), if names.len() == 1 { "is" } else { "are" });

    let mut sentences = vec![match reference.verdict {
        Verdict::Control => {
            format!("Each variant's {} is tested against that of {}.", in_sentence(score), reference.name)
        }
        _ if has_diverged(group) => {
            format!("{} has the best mean {} of those that diverged least.", reference.name, in_sentence(score))
        }
        _ => format!("{} has the best mean {}.", reference.name, in_sentence(score)),
    }];
    for verdict in [Verdict::Better, Verdict::Worse, Verdict::Tied, Verdict::TooFewSeeds] {
        let names = with(verdict);
        sentences.extend((!names.is_empty()).then(|| match verdict {
            Verdict::Tied => format!("There is no detectable difference for {}.", text::listed(&names)),
            Verdict::TooFewSeeds => format!("There are too few seeds to judge {}.", text::listed(&names)),
            _ => format!("{} {verdict}.", is(&names)),
        }));
    }
    sentences.drain(..usize::from(rows.len() == 1));
    sentences.extend(modes_in_words(group));
    sentences.join(" ")
}

/// A score's heading, as it is written within a sentence.
pub fn in_sentence(score: &Score) -> String {
    let heading = scores::heading(&score.name);
    let is_word = heading.chars().nth(1).is_some_and(char::is_lowercase) && !heading.contains('-');
    if is_word { heading[..1].to_lowercase() + &heading[1..] } else { heading.into() }
}

pub fn seeds_that_drop_modes(row: &Row) -> usize {
    let all = row.entry.variant.modes.unwrap_or(0) as f64;
    row.each(|run| run.covered_modes()).into_iter().filter(|covered| *covered < all).count()
}

fn modes_in_words(group: &Group) -> Option<String> {
    let has_modes = group.scores.iter().any(|score| score.covers_modes());
    let all = group.rows[0].entry.variant.modes.filter(|_| has_modes)?;
    let dropping = group.rows.iter().filter(|row| seeds_that_drop_modes(row) > 0);
    Some(match dropping.map(|row| row.entry.variant.method.as_str()).collect::<Vec<_>>()[..] {
        [] => format!("Every finished run covers all {all} modes."),
        [only] => format!("{only} drops or starves some of the {all} modes."),
        ref each if each.len() == group.rows.len() => {
            format!("Every variant drops or starves some of the {all} modes.")
        }
        ref several => format!("{} drop or starve some of the {all} modes.", text::listed(several)),
    })
}

fn has_diverged(group: &Group) -> bool {
    group.rows.iter().flat_map(|row| &row.runs).any(|(_, run)| run.summary.status == Status::Diverged)
}

/// What a reader must not miss.
pub fn warnings(group: &Group, rows: &[TableRow]) -> Vec<String> {
    let flagged = rows.iter().filter(|row| !row.flags.is_empty());
    let mut warnings: Vec<String> = flagged.map(|row| format!("{}: {}.", row.name, row.flags.join("; "))).collect();
    if has_diverged(group) && !group.scores.is_empty() {
        warnings.push("A diverged run counts as the worst score that any finished run had at any checkpoint.".into());
    }
    let is_off_budget = |row: &&Row| row.finished().iter().any(|run| Some(run.summary.steps) != row.entry.steps());
    for row in group.rows.iter().filter(is_off_budget) {
        warnings
            .push(format!("A run of {} was resumed to another length, so it is off budget.", row.entry.variant.method));
    }
    warnings.extend(group.example().and_then(|run| scores::caveat(&run.summary.protocol, &group.scores)));
    warnings
}

/// How the numbers were made.
pub fn method(group: &Group) -> String {
    let mut sentences = vec!["Mean ± 95% t interval over seeds, at the last checkpoint.".to_owned()];
    if let Some(score) = group.scores.first().filter(|_| group.rows.len() > 1) {
        let effect = if group.scale == Scale::Ratio { "ratios of geometric means" } else { "differences of means" };
        sentences.push(format!(
            "Verdicts test {effect} in {}, by a t test paired by seed and by Welch's. Both are corrected for every test \
             of the comparison (Bonferroni), so the chance of any false verdict is at most 5%. “Too few seeds” means \
             that one score could still be twice the other.",
            in_sentence(score)
        ));
    }
    if let Some(floor) = group.floor().filter(|floor| !floor.scores.is_empty()) {
        let [samples, others] = [floor.samples, floor.real_samples].map(|count| text::grouped(count as u64));
        sentences.push(format!("Real data is {samples} real samples scored against {others} others."));
    }
    let protocol = group.example().map(|run| scores::describe_protocol(&run.summary.protocol));
    sentences.extend(protocol.filter(|it| !it.is_empty()).map(|protocol| format!("Protocol: {protocol}.")));
    sentences.join(" ")
}
